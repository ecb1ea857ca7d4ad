// What the engine's browser tests use inside a page.
import * as wasmboost from 'wasmboost';
import { digest, table } from './rows.mjs';

export * from 'wasmboost';
export * from './rows.mjs';

/** Several pages of rows, and options that send them all to the cache. */
export const rows = table(70_000);
export const quick = { rounds: 2, params: { max_depth: 3 } };
export const paged = (storage) => ({ label: 'y', storage: { memoryLimit: 0, ...storage } });

export async function trainedDigest(options = { label: 'y' }) {
  return digest(await wasmboost.train(rows, { ...quick, ...options }));
}

/** Starts afresh on two threads, with workers that have `fault`, if one is given. */
export async function restart(fault, settings) {
  await wasmboost.shutdown();
  const workerUrl = fault && `/tests/browser/engine/faulty-worker.js?${fault}`;
  wasmboost.configure({ threads: 2, build: 'auto', wasmUrl: undefined, workerUrl, ...settings });
}

/** The databases and folders that hold pages. */
export async function stores() {
  const names = (await indexedDB.databases()).map(({ name }) => name);
  for await (const name of (await navigator.storage.getDirectory()).keys()) names.push(name);
  return names.filter((name) => name.startsWith('wasmboost-pages-'));
}

export function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export const clearSiteData = () => fetch('/clear-site-data', { cache: 'no-store' });

/** Runs one request on the pages of the only data set that is stored. */
export async function onStoredPages(makeRequest) {
  return onObjectStore((await stores())[0], 'pages', makeRequest);
}

export async function onObjectStore(name, store, makeRequest) {
  const database = await settled(indexedDB.open(name));
  const result = await settled(
    makeRequest(database.transaction(store, 'readwrite').objectStore(store)),
  );
  database.close();
  return result;
}

/** The threads build with its function table exported, for the fault `pool-traps`. */
export async function wasmWithTable() {
  const bytes = new Uint8Array(await (await fetch('/dist/wasmboost-threads.wasm')).arrayBuffer());
  let at = 8;
  const readNumber = () => {
    for (let value = 0, shift = 0; ; shift += 7) {
      value |= (bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return value;
    }
  };
  const threeBytes = (value) => [(value & 127) | 128, ((value >> 7) & 127) | 128, value >> 14];
  const EXPORT_SECTION = 7;
  while (bytes[at++] !== EXPORT_SECTION) {
    const size = readNumber();
    at += size;
  }
  const start = at;
  const end = readNumber() + at;
  const count = readNumber();
  const added = [5, ...new TextEncoder().encode('table'), 1, 0];
  const body = [...threeBytes(count + 1), ...added, ...bytes.subarray(at, end)];
  const section = Uint8Array.from([...threeBytes(body.length), ...body]);
  const parts = [bytes.subarray(0, start), section, bytes.subarray(end)];
  return URL.createObjectURL(new Blob(parts, { type: 'application/wasm' }));
}
