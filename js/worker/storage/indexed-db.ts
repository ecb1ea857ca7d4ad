import { withDeadline } from '../../common/deadline.js';
import { WasmboostError } from '../../common/errors.js';

/** How long each attempt at a request may take. */
const ATTEMPT_SECONDS = [2, 4, 8, 16];
const DELETE_SECONDS = 5;
const LIST_SECONDS = 20;

const blocked = () => new Error('IndexedDB does not answer; another tab may be blocking it');
const cleared = () =>
  new WasmboostError('STORAGE_CORRUPT', "The site's storage was cleared during the call.");

/**
 * Creates the database, with these object stores, if it is absent. A request that meets the
 * clearing of the site's data fails or is never answered; the next works.
 */
export async function openDatabase(name: string, objectStores: string[]): Promise<IDBDatabase> {
  let failure: unknown;
  for (const seconds of ATTEMPT_SECONDS) {
    const opening = connect(name, objectStores);
    try {
      return await withDeadline(opening, seconds, blocked);
    } catch (error) {
      failure = error;
      opening.then(
        (late) => late.close(),
        () => {},
      );
    }
  }
  throw failure;
}

function connect(name: string, objectStores: string[]): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    if (!globalThis.indexedDB) throw new Error('IndexedDB is not available here');
    const request = indexedDB.open(name, 1);
    request.onupgradeneeded = () =>
      objectStores.forEach((store) => request.result.createObjectStore(store));
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error('IndexedDB did not open'));
  });
}

/** A transaction that meets the clearing of the site's data may hear of nothing ever again. */
export function committed(transaction: IDBTransaction): Promise<void> {
  let watch: ReturnType<typeof setInterval>;
  return new Promise<void>((resolve, reject) => {
    const { db } = transaction;
    const check = async () => {
      if (!(await databaseNames([db.name])).includes(db.name) || isClosed(db)) reject(cleared());
    };
    watch = setInterval(() => void check(), 1000);
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => {
      const { error } = transaction;
      if (!error || error.name === 'AbortError') reject(cleared());
      else void check().then(() => reject(error));
    };
  }).finally(() => clearInterval(watch));
}

/** Only a new transaction tells. */
function isClosed(database: IDBDatabase): boolean {
  try {
    database.transaction([...database.objectStoreNames]);
    return false;
  } catch {
    return true;
  }
}

/** A request that is blocked for too long stays queued, and is carried out when it can be. */
export async function deleteDatabase(name: string): Promise<void> {
  const request = indexedDB.deleteDatabase(name);
  const ended = new Promise((resolve) => (request.onsuccess = request.onerror = resolve));
  await withDeadline(ended, DELETE_SECONDS, blocked);
}

/** `otherwise` where IndexedDB is absent, or does not say. */
export async function databaseNames(otherwise: string[] = []): Promise<string[]> {
  try {
    const databases = await withDeadline(indexedDB.databases(), LIST_SECONDS, blocked);
    return databases.flatMap(({ name }) => name ?? []);
  } catch {
    return otherwise;
  }
}
