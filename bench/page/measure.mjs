// The instruments.
import { engineInfo } from 'wasmboost';

/**
 * @typedef {object} Result
 * @property {number} seconds
 * @property {number} [loss] log loss on held-out rows
 * @property {number} [meanOutput] of the absolute predictions, to show that both sides agree
 * @property {number} [rows] read from a file
 * @property {number} [memoryBytes] wasm memory never shrinks, so this is the peak
 * @property {number} [longestBlockMs] of the calling thread
 * @property {Record<string, number>} [timings] milliseconds by stage, and in parallel sections
 * @property {number} [passesPerRound]
 * @property {number} [bytesRead] from the page cache
 * @property {number} [residentShare] of the pages' bytes
 * @property {number} [readSeconds] to read as many bytes from IndexedDB and do nothing with them
 */

const HEARTBEAT_MS = 5;

/**
 * Times work on the engine. Unless the engine is running already, its start is included.
 * @template T
 * @param {{ threads: number, warm?: boolean }} job
 * @param {() => Promise<T>} work
 * @returns {Promise<[Result, T]>}
 */
export async function measure({ threads, warm }, work) {
  if (warm) await work();
  const start = performance.now();
  let lastBeat = start;
  let longestBlockMs = 0;
  const beat = () => {
    longestBlockMs = Math.max(longestBlockMs, performance.now() - lastBeat);
    lastBeat = performance.now();
  };
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  const before = await engineInfo();
  const value = await work().finally(() => clearInterval(heartbeat));
  beat();
  const seconds = (performance.now() - start) / 1000;

  const after = await engineInfo();
  if (after.threads !== threads) {
    throw new Error(`The engine has ${after.threads} threads, not ${threads}: ${after.reason}`);
  }
  const earlier = new Map(Object.entries(before.timings));
  const timings = Object.fromEntries(
    Object.entries(after.timings).map(([stage, ms]) => [stage, ms - (earlier.get(stage) ?? 0)]),
  );
  return [{ seconds, memoryBytes: after.memoryBytes, longestBlockMs, timings }, value];
}

/**
 * Computed here, so that the library does not mark its own work.
 * @param {Float32Array} probabilities one for each row, or for each row and class
 * @param {Float32Array} labels
 */
export function logLoss(probabilities, labels) {
  const classes = probabilities.length / labels.length;
  /** @type {(label: number, row: number) => number} */
  const ofLabel = (label, row) =>
    classes > 1 ? probabilities[row * classes + label] : Math.abs(1 - label - probabilities[row]);
  return labels.reduce((sum, label, row) => sum - Math.log(ofLabel(label, row)), 0) / labels.length;
}

const RECORD_BYTES = 4 * 2 ** 20;
const READS_IN_FLIGHT = 4;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Seconds for plain IndexedDB to give back `bytesRead`, in cycles over `bytesStored`, as Blobs.
 * @param {number} bytesStored
 * @param {number} bytesRead
 */
export async function timeBareReads(bytesStored, bytesRead) {
  const opening = indexedDB.open('bare-reads');
  opening.onupgradeneeded = () => opening.result.createObjectStore('records');
  const database = await settled(opening);
  /** @param {IDBTransactionMode} mode */
  const store = (mode) => database.transaction('records', mode).objectStore('records');
  const records = Math.ceil(bytesStored / RECORD_BYTES);
  const noise = Uint8Array.from({ length: RECORD_BYTES }, () => Math.random() * 256);
  for (let key = 0; key < records; key++)
    await settled(store('readwrite').put(new Blob([noise]), key));
  await settled(store('readonly').count());

  const start = performance.now();
  let reads = 0;
  const reader = async () => {
    while (reads * RECORD_BYTES < bytesRead) {
      await (await settled(store('readonly').get(reads++ % records))).arrayBuffer();
    }
  };
  await Promise.all(Array.from({ length: READS_IN_FLIGHT }, reader));
  const seconds = (performance.now() - start) / 1000;
  database.close();
  await settled(indexedDB.deleteDatabase('bare-reads'));
  return seconds;
}
