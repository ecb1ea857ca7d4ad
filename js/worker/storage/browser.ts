import { withDeadline } from '../../common/deadline.js';
import type { Collection } from '../../protocol/messages.js';
import { CheckedCatalog, type Records } from './catalog.js';
import { hasConnectionLock, sweepConnectionLocks, tryConnectionLock } from './connection-locks.js';
import { inStorage } from './failure.js';
import { committed, databaseNames, deleteDatabase, keptOpen } from './indexed-db.js';
import { isStoreId } from './platform.js';
import type { Platform, StoreRef, Unlock } from './platform.js';

const OBJECT_STORES = ['entries', 'contents'];
const STORE_PREFIX = 'wasmboost-pages-';
const ROOT_SECONDS = 15;
const LOCK_PREFIX = 'wasmboost ';

const catalogDatabase = keptOpen('wasmboost', OBJECT_STORES);

/** Entries and their bytes are kept apart, so that listing reads little. */
const records: Records = {
  async get(collection, name) {
    const [entry, bytes] = await transact('readonly', (...stores) =>
      stores.map((it) => it.get([collection, name])),
    );
    const isAbsent = entry === undefined && bytes === undefined;
    return isAbsent ? undefined : { entry, bytes, place: 'IndexedDB' };
  },
  async entries(collection) {
    const [all] = await transact('readonly', (entries) => [
      entries.getAll(wholeCollection(collection)),
    ]);
    return all as unknown[];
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
  catalog: new CheckedCatalog(records),
  tryLock: (name, mode) => ('locks' in navigator ? tryWebLock : tryConnectionLock)(name, mode),
  isLocked: (name) => ('locks' in navigator ? hasWebLock : hasConnectionLock)(name),
  place: ({ id }) => STORE_PREFIX + id,

  async stores() {
    const among = (names: string[], cache: StoreRef['cache']) =>
      names
        .filter((name) => name.startsWith(STORE_PREFIX))
        .map((name) => ({ cache, id: name.slice(STORE_PREFIX.length) }))
        .filter(({ id }) => isStoreId(id));
    const folders = await folderNames().catch(() => []);
    return [...among(await databaseNames(), 'indexeddb'), ...among(folders, 'opfs')];
  },

  async deleteStore({ cache, id }) {
    if (cache !== 'opfs') return deleteDatabase(STORE_PREFIX + id);
    return (await rootFolder()).removeEntry(STORE_PREFIX + id, { recursive: true });
  },

  sweep: sweepConnectionLocks,
};

function tryWebLock(name: string, mode: LockMode): Promise<Unlock | undefined> {
  const unguarded: Unlock = () => Promise.resolve();
  return new Promise((resolve) => {
    const hold = (lock: Lock | null) =>
      new Promise<void>((release) => {
        if (lock) resolve(() => (release(), released));
        else resolve(void release());
      });
    // Where locks are refused, so is storage, which has the better error.
    const released: Promise<void> = navigator.locks
      .request(LOCK_PREFIX + name, { mode, ifAvailable: true }, hold)
      .then(
        () => {},
        () => resolve(unguarded),
      );
  });
}

async function hasWebLock(name: string): Promise<boolean> {
  const { held = [] } = await inStorage(() => navigator.locks.query());
  return held.some((lock) => lock.name === LOCK_PREFIX + name);
}

/** Firefox answers once any clearing is over, and another tab's open file can hold that up. */
function rootFolder(): Promise<FileSystemDirectoryHandle> {
  return withDeadline(navigator.storage.getDirectory(), ROOT_SECONDS, Error);
}

async function folderNames(): Promise<string[]> {
  const names = [];
  for await (const name of (await rootFolder()).keys()) names.push(name);
  return names;
}

/** Arrays sort after all strings. */
function wholeCollection(collection: Collection): IDBKeyRange {
  return IDBKeyRange.bound([collection], [collection, []]);
}

/** The results of the requests, once they are committed. */
function transact(
  mode: IDBTransactionMode,
  makeRequests: (entries: IDBObjectStore, contents: IDBObjectStore) => IDBRequest[],
): Promise<unknown[]> {
  return inStorage(async () => {
    const transaction = (await catalogDatabase()).transaction(OBJECT_STORES, mode);
    const requests = makeRequests(
      transaction.objectStore('entries'),
      transaction.objectStore('contents'),
    );
    await committed(transaction);
    return requests.map((request): unknown => request.result);
  });
}
