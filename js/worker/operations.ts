import { Moved, type Reply } from '../protocol/channel.js';
import type { Operations } from '../protocol/messages.js';
import type { Job } from './job.js';
import { Run } from './run.js';
import type { Context } from './context.js';

type Steps = {
  [Name in keyof Operations]: (
    context: Context,
    job: Job,
    argument: Parameters<Operations[Name]>[0],
  ) => Reply<ReturnType<Operations[Name]>>;
};

/** The worker's side of each step of a call. */
export const operations: Steps = {
  checkParams: ({ wasm }, _, params) =>
    wasm.checkParams(params) as ReturnType<Operations['checkParams']>,

  buildData({ datasets }, job, request) {
    job.handle.tick(false);
    return datasets.build(job, request);
  },

  nameData: ({ datasets }, _, id) => datasets.commitName(id),

  openData: ({ datasets }, job, { id, name, memoryLimit }) =>
    datasets.open(job, id, name, memoryLimit),

  startTrainer: (context, job, request) =>
    job.own(request.id, new Run(context, job, request)).start(),

  advance: (_, job, { trainer, rounds, budgetMs }) =>
    job.owned(trainer, Run).advance(rounds, budgetMs),

  heldOut(_, job, trainer) {
    const [{ buffer }, values] = job.owned(trainer, Run).trainer.heldOut();
    return new Moved({ rows: new Uint32Array(buffer), values }, [buffer, values.buffer]);
  },

  async finish(_, job, trainer) {
    const run = job.owned(trainer, Run);
    const result = run.finish();
    if (!run.hasCheckpoint) await job.release(trainer);
    return new Moved(result, [result.model.buffer]);
  },

  deleteCheckpoint: (_, job, trainer) => job.owned(trainer, Run).deleteCheckpoint(),

  async predict({ datasets, turns }, job, { data, model, output, rounds }) {
    const predict = () => datasets.get(data).predict(job.handle, model, output, rounds);
    const values = await turns.run(job, [data], predict);
    return new Moved(values, [values.buffer]);
  },

  evaluate: ({ datasets, turns }, job, { data, model, metrics, rounds }) =>
    turns.run(job, [data], () =>
      datasets.get(data).evaluate(job.handle, model, [...metrics], rounds),
    ),

  exportOnnx({ wasm }, _, { model, opset }) {
    const bytes = wasm.exportOnnx(model, opset);
    return new Moved(bytes, [bytes.buffer]);
  },

  startScan({ wasm: { ScanHandle } }, job, { id, source, scoring }) {
    const rows = job.source(source);
    const scan = scoring
      ? ScanHandle.score(job.handle, rows, scoring.model, scoring.output, scoring.rounds)
      : ScanHandle.preview(rows);
    job.own(id, scan);
  },

  async scan({ wasm }, job, id) {
    const scanned = await job.owned(id, wasm.ScanHandle).next(job.handle);
    if (!scanned) return undefined;
    const [rows, values, kept] = scanned;
    return new Moved({ rows, values, kept }, [values.buffer]);
  },

  async list({ stores }, _, collection) {
    const entries = await stores.platform.catalog.list(collection);
    return entries
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(({ name, savedAt, details }) => ({ name, ...details, savedAt: new Date(savedAt) }));
  },

  async delete({ datasets, stores }, _, { collection, name }) {
    if (collection === 'datasets') return datasets.delete(name);
    const { catalog } = stores.platform;
    const old = await catalog.get(collection, name).catch(() => 'damaged');
    await catalog.delete(collection, name);
    return old !== undefined;
  },

  release: (_, job, id) => job.release(id),

  setPeriod: (_, job, { task, everyMs }) => job.setPeriod(task, everyMs),

  flush: (_, job) => job.flush(),
};
