// Our side of each task. It runs in a page or in Node, through the public API alone.
import { configure, csv, Dataset, engineInfo, matrix, Model, predict } from 'wasmboost';
import { crossValidate, shutdown, train } from 'wasmboost';
import { generateBatch, generatedSource, loadRows, readFile } from './data.mjs';
import { logLoss, measure, timeBareReads } from './measure.mjs';

/** @typedef {import('../workloads.mjs').Job} Job */
/** @typedef {import('./measure.mjs').Result} Result */

// As in peers.py.
const FOLDS = 5;
const ROW_CALLS = 5_000;
const EXPLAINED_ROWS = 2_000;

const inPage = typeof document !== 'undefined';

/** @param {Job} job */
function trainOptions({ params, rounds }) {
  return { params: /** @type {import('wasmboost').Params} */ (params), rounds };
}

/**
 * @param {Job} job
 * @param {number} memoryLimit when pages have somewhere else to go
 * @returns {import('wasmboost').DataOptions['storage']}
 */
function storage({ cache }, memoryLimit) {
  if (cache === 'memory') return { memoryLimit: 2 ** 31 };
  if (!inPage) return { cache: 'file', memoryLimit };
  return { cache: cache === 'direct' ? 'opfs' : 'indexeddb', memoryLimit };
}

/**
 * @param {Job} job
 * @param {Model} model
 */
function generatedLoss(job, model) {
  const { label, ...rows } = generateBatch(100_000, job.data.columns, 0);
  return logLoss(model.predict(matrix(rows)), label);
}

/** @param {ArrayLike<number>} values */
function meanOutput(values) {
  return Array.from(values, Math.abs).reduce((sum, value) => sum + value) / values.length;
}

/**
 * XGBoost's model for the dense rows, and the first of those rows.
 * @param {Job} job
 * @param {number} mostRows
 */
async function loadModel(job, mostRows) {
  const { rows, columns: columnCount } = job.data;
  const length = Math.min(rows, mostRows) * columnCount;
  const values = new Float32Array(await readFile(job, 'values.f32'), 0, length);
  const model = await Model.load(new Uint8Array(await readFile(job, 'model.ubj')));
  return { model, values, table: matrix({ values, columnCount }) };
}

/**
 * Times work on this thread, after doing it once.
 * @param {() => ArrayLike<number>} work
 * @param {number} [calls]
 */
function timeScoring(work, calls = 1) {
  work();
  const start = performance.now();
  const output = work();
  return { seconds: (performance.now() - start) / 1000 / calls, meanOutput: meanOutput(output) };
}

/** @type {Record<string, (job: Job) => Promise<Result>>} */
const TASKS = {
  async train(job) {
    const [{ table, label }, heldOut] = await loadRows(job);
    const [result, model] = await measure(job, () => train(table, { label, ...trainOptions(job) }));
    return { ...result, loss: logLoss(model.predict(heldOut.table), heldOut.label) };
  },

  async crossValidate(job) {
    const [{ table, label }] = await loadRows(job);
    const options = { label, folds: FOLDS, ...trainOptions(job) };
    const [result, { predictions }] = await measure(job, () => crossValidate(table, options));
    return { ...result, loss: logLoss(predictions, label) };
  },

  async predict(job) {
    const { model, table } = await loadModel(job, Infinity);
    const [result, output] = await measure(job, () => predict(model, table));
    return { ...result, meanOutput: meanOutput(output) };
  },

  async predictRow(job) {
    const { model, values } = await loadModel(job, ROW_CALLS);
    const { rows, columns } = job.data;
    const objects = Array.from({ length: ROW_CALLS }, (_, call) => {
      const start = (call % rows) * columns;
      return Object.fromEntries(model.features.map(({ name }, at) => [name, values[start + at]]));
    });
    return timeScoring(() => objects.map((row) => model.predict([row])[0]), ROW_CALLS);
  },

  async explain(job) {
    const { model, table } = await loadModel(job, EXPLAINED_ROWS);
    return timeScoring(() => model.explain(table));
  },

  async readCsv(job) {
    const file = new Blob([await readFile(job, 'rows.csv')]);
    const [result, data] = await measure(job, () => Dataset.from(csv(file), { label: 'label' }));
    return { ...result, rows: data.rows };
  },

  /** From a generator to the model. */
  async stream(job) {
    const options = { ...trainOptions(job), storage: storage(job, 256 * 2 ** 20) };
    const [result, model] = await measure(job, () => train(generatedSource(job), options));
    return { ...result, loss: generatedLoss(job, model) };
  },

  /** Training alone, on a data set that is built first. */
  async trainPaged(job) {
    const quarter = Math.floor((job.data.rows * job.data.columns) / 4);
    const data = await Dataset.from(generatedSource(job), { storage: storage(job, quarter) });
    const before = await data.stats();
    const [result, model] = await measure(job, () => train(data, trainOptions(job)));
    const { passes, bytesRead: readInAll, bytesInMemory, bytesInCache, cache } = await data.stats();
    await data.dispose();
    const bytesRead = readInAll - before.bytesRead;
    const fromIndexedDb = cache === 'indexeddb' && bytesRead > 0;
    return {
      ...result,
      loss: generatedLoss(job, model),
      passesPerRound: (passes - before.passes) / job.rounds,
      bytesRead,
      residentShare: bytesInMemory / (bytesInMemory + bytesInCache),
      readSeconds: fromIndexedDb ? await timeBareReads(bytesInCache, bytesRead) : undefined,
    };
  },
};

/**
 * Does a job on a fresh engine.
 * @param {Job} job
 */
export async function runJob(job) {
  configure({ threads: job.threads, build: job.build ?? 'auto' });
  try {
    const result = await TASKS[job.task](job);
    const { build } = await engineInfo();
    if (build !== (job.build ?? 'threads')) throw new Error(`The job ran on the ${build} build.`);
    return result;
  } finally {
    await shutdown();
  }
}
