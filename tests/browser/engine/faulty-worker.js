// The real worker, on a platform that has the fault named in this script's query.
/* global importScripts */

const { Instance, Memory } = WebAssembly;
let isPoolThread = false;
addEventListener('message', ({ data }) => (isPoolThread ||= data.method === 'joinPool'));

function changeMemory(change) {
  WebAssembly.Memory = function (options) {
    return new Memory(change(options));
  };
}

function refuseMemoryAbove(pages) {
  changeMemory((options) => {
    if (options.maximum > pages) throw new RangeError('Out of memory');
    return options;
  });
}

function onPoolInstance(change) {
  WebAssembly.Instance = function (...args) {
    const instance = new Instance(...args);
    if (isPoolThread) change(instance.exports);
    return instance;
  };
}

const faults = {
  'no-indexeddb': () => Object.defineProperty(globalThis, 'indexedDB', { value: undefined }),

  // As on a page that is not a secure context.
  'no-web-locks': () => delete Object.getPrototypeOf(navigator).locks,

  'no-blobs'() {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      const request = put.call(this, value, key);
      if (value instanceof Blob) this.transaction.abort();
      return request;
    };
  },

  // The first large write of pages reports success, and stores zeros.
  'damaged-writes'() {
    let isDone = false;
    const zerosOnce = (value, size) => {
      if (isDone || !(size > 1000)) return value;
      isDone = true;
      return new Uint8Array(size);
    };
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      const stored = value instanceof Blob ? new Blob([zerosOnce(value, value.size)]) : value;
      return put.call(this, stored, key);
    };
    const { prototype } = globalThis.FileSystemSyncAccessHandle;
    const { write } = prototype;
    prototype.write = function (bytes, options) {
      return write.call(this, zerosOnce(bytes, bytes.length), options);
    };
  },

  // As when the site's data is cleared at just that moment: requests are dropped without an event.
  'lost-requests'() {
    const { get } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.get = function (key) {
      if (this.name !== 'pages' || key === 'probe') return get.call(this, key);
      this.transaction.db.close();
      return {};
    };
  },

  // The site's data goes between the check that a file is there and its closing.
  'cleared-while-closing'() {
    const { prototype } = globalThis.FileSystemSyncAccessHandle;
    const { close } = prototype;
    prototype.close = function () {
      const request = new XMLHttpRequest();
      request.open('GET', '/clear-site-data', false);
      request.send();
      close.call(this);
    };
  },

  // As in Firefox when a clearing begins: the browser is closing the file, and close() would block.
  'revoked-files'() {
    const { prototype } = globalThis.FileSystemSyncAccessHandle;
    const { close, write } = prototype;
    const revoked = new WeakSet();
    prototype.write = function (bytes, options) {
      if (bytes.length > 1000) {
        revoked.add(this);
        close.call(this);
      }
      return write.call(this, bytes, options);
    };
    prototype.close = function () {
      while (revoked.has(this));
      close.call(this);
    };
  },

  'small-memory': () => refuseMemoryAbove(2048),

  'no-shared-memory': () => refuseMemoryAbove(0),

  // The allocator takes only what it grows, so everything that it hands out lies above 2 GiB.
  'high-addresses': () => changeMemory((options) => ({ ...options, initial: 2 ** 15 + 1 })),

  'pool-fails'() {
    onPoolInstance(() => {
      throw new Error('no more threads');
    });
  },

  // The thread starts and waits, and then traps on its first task, as a panic would make it.
  // Tasks are called through the table with three arguments or more; its start-up needs no such call.
  'pool-traps'() {
    onPoolInstance(({ table }) => {
      for (let index = 0; index < table.length; index++) {
        if (table.get(index)?.length >= 3) table.set(index, null);
      }
    });
  },

  throws() {
    throw new Error('this worker is broken');
  },
};

faults[location.search.slice(1)]();
importScripts('/dist/worker.js');
