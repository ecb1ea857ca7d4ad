import type { Collection } from '../../protocol/messages.js';
import { withDeadline } from '../../common/deadline.js';
import { inStorage } from './failure.js';
import type { Catalog, Entry, Platform, StoreRef, Unlock } from './platform.js';

const CATALOG = 'wasmboost';
const STORE_PREFIX = 'wasmboost-pages-';
const OPEN_SECONDS = 20;
const DELETE_SECONDS = 5;

const blocked = () => new Error('IndexedDB does not answer; another tab may be blocking it');

/** Entries and their bytes are kept apart, so that listing reads little. */
const catalog: Catalog = {
  async get(collection, name) {
    const [entry, bytes] = await transact('readonly', (entries, contents) => [
      entries.get([collection, name]),
      contents.get([collection, name]),
    ]);
    if (entry === undefined) return undefined;
    return { entry: entry as Entry, bytes: bytes instanceof Uint8Array ? bytes : new Uint8Array() };
  },
  async list(collection) {
    const [all] = await transact('readonly', (entries) => [
      entries.getAll(wholeCollection(collection)),
    ]);
    return all as Entry[];
  },
  async put(collection, { entry, bytes }) {
    await transact('readwrite', (entries, contents) => [
      contents.put(bytes, [collection, entry.name]),
      entries.put(entry, [collection, entry.name]),
    ]);
  },
  async delete(collection, name) {
    await transact('readwrite', (...stores) => stores.map((it) => it.delete([collection, name])));
  },
};

export const browserPlatform: Platform = {
  defaultCache: 'indexeddb',
  catalog,
  tryLock,
  place: ({ id }) => STORE_PREFIX + id,

  async stores() {
    // Without locks, which need a secure context, a live tab's store looks like a dead one's.
    if (!('locks' in navigator)) return [];
    const databases = async () => (await indexedDB.databases()).map(({ name }) => name ?? '');
    const found = async (cache: StoreRef['cache'], list: () => Promise<string[]>) =>
      (await list().catch(() => []))
        .filter((name) => name.startsWith(STORE_PREFIX))
        .map((name) => ({ cache, id: name.slice(STORE_PREFIX.length) }));
    return [...(await found('indexeddb', databases)), ...(await found('opfs', folderNames))];
  },

  async deleteStore({ cache, id }) {
    if (cache === 'opfs') {
      const root = await navigator.storage.getDirectory();
      return root.removeEntry(STORE_PREFIX + id, { recursive: true });
    }
    const request = indexedDB.deleteDatabase(STORE_PREFIX + id);
    const ended = new Promise((resolve) => (request.onsuccess = request.onerror = resolve));
    // A request that is blocked for longer stays queued, and is carried out when it can be.
    await withDeadline(ended, DELETE_SECONDS, blocked);
  },
};

function tryLock(name: string, mode: LockMode): Promise<Unlock | undefined> {
  const unguarded: Unlock = () => Promise.resolve();
  if (!('locks' in navigator)) return Promise.resolve(unguarded);
  return new Promise((resolve) => {
    const hold = (lock: Lock | null) =>
      new Promise<void>((release) => {
        if (lock) resolve(() => (release(), released));
        else resolve(void release());
      });
    // Where locks are refused, so is storage, which has the better error.
    const released: Promise<void> = navigator.locks
      .request(`wasmboost ${name}`, { mode, ifAvailable: true }, hold)
      .then(
        () => {},
        () => resolve(unguarded),
      );
  });
}

async function folderNames(): Promise<string[]> {
  const names = [];
  for await (const name of (await navigator.storage.getDirectory()).keys()) names.push(name);
  return names;
}

/** Arrays sort after all strings. */
function wholeCollection(collection: Collection): IDBKeyRange {
  return IDBKeyRange.bound([collection], [collection, []]);
}

/** The results of the requests, once they are committed. No connection stays to block others. */
function transact(
  mode: IDBTransactionMode,
  makeRequests: (entries: IDBObjectStore, contents: IDBObjectStore) => IDBRequest[],
): Promise<unknown[]> {
  return inStorage(async () => {
    const database = await withDeadline(connect(), OPEN_SECONDS, blocked);
    try {
      const transaction = database.transaction(['entries', 'contents'], mode);
      const requests = makeRequests(
        transaction.objectStore('entries'),
        transaction.objectStore('contents'),
      );
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error ?? new Error('it was aborted'));
      });
      return requests.map((request): unknown => request.result);
    } finally {
      database.close();
    }
  });
}

function connect(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    if (!globalThis.indexedDB) throw new Error('IndexedDB is not available here');
    const request = indexedDB.open(CATALOG, 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore('entries');
      request.result.createObjectStore('contents');
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error('IndexedDB did not open'));
  });
}
