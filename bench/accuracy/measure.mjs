// Trains on one split through the package's public names, and measures the model.
import { openAsBlob } from 'node:fs';
import { gzipSync } from 'node:zlib';
import * as wasmboost from 'wasmboost';
import { StepError } from '../../scripts/lib/system.mjs';
import { heldOutLoss, median } from './statistics.mjs';

/** @typedef {import('./cases.mjs').Case} Case */
/** @typedef {import('wasmboost').Model} Model */
/** @typedef {{ method: string, effort?: 'quick' | 'balanced' | 'best', timeLimitMs?: number }} Entry */
/**
 * @typedef {object} Result
 * @property {number} loss
 * @property {number} seconds
 * @property {number} gzippedBytes
 * @property {number} rowMs the time to score one row
 * @property {number} [reportedLoss]
 * @property {{ covered: number, rows: number }} [ranges]
 */

const COVERAGE = 0.8;
const TIMED_ROWS = 200;

/**
 * @param {Case} split
 * @param {Entry} entry
 * @returns {Promise<Result>}
 */
export async function measure(split, entry) {
  const { table, trainFile, testFile, heldOut } = split;
  const started = performance.now();
  const model = await fit(await openCsv(trainFile), table.label, entry);
  const seconds = (performance.now() - started) / 1000;

  const { classes } = model;
  if (classes.length > 0 !== (table.task === 'classes')) {
    throw new StepError(`${table.name} calls for ${table.task}, and got ${model.objective}.`);
  }
  const predictions = await wasmboost.predict(model, await openCsv(testFile));
  const isAuto = entry.method === 'autoTrain';
  return {
    loss: heldOutLoss(split, { predictions, classes }),
    seconds,
    gzippedBytes: gzipSync(model.save()).length,
    rowMs: timeOneRow(model, heldOut.slice(0, TIMED_ROWS)),
    reportedLoss: isAuto ? model.report?.loss : undefined,
    ranges: isAuto && table.task === 'regression' ? checkRanges(model, split) : undefined,
  };
}

/** @param {string} file */
const openCsv = async (file) => wasmboost.csv(await openAsBlob(file));

/**
 * @param {import('wasmboost').Source} source
 * @param {string} label
 * @param {Entry} entry
 * @returns {Promise<Model>}
 */
async function fit(source, label, { method, effort, timeLimitMs }) {
  if (method === 'train') return wasmboost.train(source, { label });
  if (method === 'tune') return (await wasmboost.tune(source, { label, timeLimitMs })).model;
  return wasmboost.autoTrain(source, { label, effort });
}

/**
 * @param {Model} model
 * @param {Case['heldOut']} rows
 */
function timeOneRow(model, rows) {
  const times = rows.map((row) => {
    const started = performance.now();
    model.predict([row]);
    return performance.now() - started;
  });
  return median(times);
}

/**
 * @param {Model} model
 * @param {Case} split
 */
function checkRanges(model, { table, heldOut }) {
  const { lower, upper } = model.interval(heldOut, { coverage: COVERAGE });
  // The bounds are 32-bit floats, and a label on a bound is inside.
  const labels = heldOut.map((row) => Math.fround(Number(row[table.label])));
  const inside = labels.filter((label, row) => lower[row] <= label && label <= upper[row]);
  return { covered: inside.length, rows: labels.length };
}
