import { Moved, type Reply } from '../protocol/channel.js';
import type {
  CrossValidated,
  CsvSummary,
  FitRequest,
  Operations,
  Tuned,
} from '../protocol/messages.js';
import type { Finding } from '../protocol/reading.js';
import type { Job } from './job.js';
import { Run } from './run.js';
import { byName, listStorage } from './storage/listing.js';
import type { Context } from './context.js';

type Steps = {
  [Name in keyof Operations]: (
    context: Context,
    job: Job,
    argument: Parameters<Operations[Name]>[0],
  ) => Reply<ReturnType<Operations[Name]>>;
};

function startRun(context: Context, job: Job, request: FitRequest): Run {
  return job.own(request.id, new Run(context, job, request));
}

/** The worker's side of each step of a call. */
export const operations: Steps = {
  checkParams: ({ wasm }, _, params) =>
    wasm.checkParams(params) as ReturnType<Operations['checkParams']>,

  buildData({ datasets }, job, request) {
    job.handle.tick(false);
    return datasets.build(job, request);
  },

  async earlierModel({ stores, wasm }, _, name) {
    // The run itself says what is wrong with a checkpoint that cannot be read.
    const saved = await stores.platform.catalog.get('checkpoints', name).catch(() => undefined);
    return saved && wasm.earlierModel(saved.bytes);
  },

  nameData: ({ datasets }, _, id) => datasets.commitName(id),

  openData: ({ datasets }, job, { id, name, memoryLimit }) =>
    datasets.open(job, id, name, memoryLimit),

  train: (context, job, request) => startRun(context, job, request).train('train'),

  autoTrain: (context, job, request) => startRun(context, job, request).train('autoTrain'),

  tune: (context, job, request) => startRun(context, job, request).train<Tuned>('tune'),

  async crossValidate(context, job, request) {
    const run = startRun(context, job, request);
    const found = await run.fit<CrossValidated>((handle) => handle.crossValidate());
    return new Moved(found, [found.predictions.buffer, found.fold.buffer, found.labels.buffer]);
  },

  stop: (_, job) => void (job.isStopped = true),

  commitFit: (_, job, id) => job.owned(id, Run).commit(),

  async predict({ datasets, turns }, job, { data, model, output, rounds }) {
    const predict = () => datasets.get(data).predict(job.handle, model, output, rounds);
    const values = await turns.run(job, [data], predict);
    return new Moved(values, [values.buffer]);
  },

  evaluate: ({ datasets, turns }, job, { data, model, metrics, rounds }) =>
    turns.run(job, [data], () =>
      datasets.get(data).evaluate(job.handle, model, [...metrics], rounds),
    ),

  assess: ({ datasets, turns }, job, { data, model, metrics, rounds }) =>
    turns.run(job, [data], () =>
      datasets.get(data).assess(job.handle, model, [...metrics], rounds),
    ),

  exportOnnx({ wasm }, _, { model, opset }) {
    const bytes = wasm.exportOnnx(model, opset);
    return new Moved(bytes, [bytes.buffer]);
  },

  importModel({ wasm }, _, file) {
    const [bytes, warnings] = wasm.importModel(file) as [Uint8Array, string[]];
    return new Moved({ bytes, warnings }, [bytes.buffer]);
  },

  startScan({ wasm: { ScanHandle } }, job, { id, source, scoring }) {
    const rows = job.source(source);
    const scan = scoring
      ? ScanHandle.score(job.handle, rows, scoring.model, scoring.output, scoring.rounds)
      : ScanHandle.preview(rows);
    job.own(id, scan);
  },

  async scan({ wasm }, job, id) {
    const scan = job.owned(id, wasm.ScanHandle);
    const scanned = await scan.next(job.handle);
    if (!scanned) return scan.findings() as Finding[];
    const [rows, values, kept] = scanned;
    return new Moved({ rows, values, kept }, [values.buffer]);
  },

  startCsv({ wasm }, job, { id, source, model, settings }) {
    job.own(id, new wasm.CsvHandle(job.handle, job.source(source), model, settings));
  },

  async nextCsv({ wasm }, job, id) {
    const next = await job.owned(id, wasm.CsvHandle).next(job.handle);
    if (!(next instanceof Uint8Array)) return next as CsvSummary;
    const bytes = next as Uint8Array<ArrayBuffer>;
    return new Moved(bytes, [bytes.buffer]);
  },

  inspect: (_, job, source) => job.source(source).inspect(job.handle),

  async list({ stores }, _, collection) {
    const entries = await stores.platform.catalog.list(collection);
    return byName(entries).map(({ name, savedAt, details }) => ({
      name,
      ...details,
      savedAt: new Date(savedAt),
    }));
  },

  listStorage: ({ stores }) => listStorage(stores),

  async delete({ datasets, stores }, _, { collection, name }) {
    if (collection === 'datasets') return datasets.delete(name);
    const { catalog } = stores.platform;
    const old = await catalog.get(collection, name).catch(() => 'damaged');
    await catalog.delete(collection, name);
    return old !== undefined;
  },

  setPeriod: (_, job, { task, everyMs }) => job.setPeriod(task, everyMs),

  flush: (_, job) => job.flush(),
};
