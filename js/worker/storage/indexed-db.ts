import { withDeadline } from '../../common/deadline.js';
import { WasmboostError } from '../../common/errors.js';

const ANSWER_SECONDS = 20;
const DELETE_SECONDS = 5;
/** Long enough for a clearing of the site's data to end. */
const REOPEN_AFTER_MS = 500;

const blocked = () => new Error('IndexedDB does not answer; another tab may be blocking it');
const cleared = () =>
  new WasmboostError('STORAGE_CORRUPT', "The site's storage was cleared during the call.");

/** Creates the database, with these object stores, if it is absent. */
export async function openDatabase(name: string, objectStores: string[]): Promise<IDBDatabase> {
  const opening = connect(name, objectStores);
  return withDeadline(opening, ANSWER_SECONDS, blocked).catch((error: unknown) => {
    opening.then(
      (late) => late.close(),
      () => {},
    );
    throw error;
  });
}

/**
 * Gives one connection for as long as it stays open. Opening is risky: if that meets a clearing of
 * the site's data, Chromium may never again answer this worker about that database.
 */
export function keptOpen(name: string, objectStores: string[]): () => Promise<IDBDatabase> {
  let latest: Promise<IDBDatabase> | undefined;
  const renew = async (earlier: typeof latest) => {
    const kept = await earlier?.catch(() => undefined);
    if (kept && !isClosed(kept)) return kept;
    kept?.close();
    if (earlier) await new Promise((resolve) => setTimeout(resolve, REOPEN_AFTER_MS));
    const database = await openDatabase(name, objectStores);
    database.onversionchange = () => database.close();
    return database;
  };
  return () => (latest = renew(latest));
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
    const databases = await withDeadline(indexedDB.databases(), ANSWER_SECONDS, blocked);
    return databases.flatMap(({ name }) => name ?? []);
  } catch {
    return otherwise;
  }
}
