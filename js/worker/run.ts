import type { TrainerHandle } from '#wasm/threads';
import type { Finished, Scored, TrainerRequest, TrainerState } from '../protocol/messages.js';
import { WasmboostError, fromWasm, messageOf } from '../common/errors.js';
import type { Job } from './job.js';
import type { Stored, Unlock } from './storage/platform.js';
import type { Context } from './context.js';

/** What `onMismatch: 'restart'` starts over from. */
const UNUSABLE = ['CHECKPOINT_MISMATCH', 'STORAGE_CORRUPT', 'UNSUPPORTED_VERSION'];

/** A trainer and its checkpoint. */
export class Run {
  #trainer: TrainerHandle | undefined;
  #unlock: Unlock | undefined;
  #saveWarning: string | undefined;

  constructor(
    private readonly context: Context,
    private readonly job: Job,
    private readonly request: TrainerRequest,
  ) {}

  async start(): Promise<TrainerState> {
    const { checkpoint } = this.request;
    const { datasets, stores } = this.context;
    const unlessRestarting = (thrown: unknown): undefined => {
      const error = fromWasm(thrown);
      const isUnusable = error instanceof WasmboostError && UNUSABLE.includes(error.code);
      if (!isUnusable || checkpoint?.onMismatch !== 'restart') throw error;
    };
    let saved: Stored | undefined;
    if (checkpoint) {
      const what = `The checkpoint ${JSON.stringify(checkpoint.name)}`;
      this.#unlock = await stores.lock(`checkpoint ${checkpoint.name}`, 'exclusive', what);
      saved = await stores.platform.catalog
        .get('checkpoints', checkpoint.name)
        .catch(unlessRestarting);
    }
    const state = await this.#inTurn(() => {
      try {
        this.#trainer = this.#newTrainer(saved?.bytes);
      } catch (thrown) {
        unlessRestarting(thrown);
        this.#trainer = this.#newTrainer(undefined);
      }
      return Promise.resolve(this.#trainer.state() as TrainerState);
    });
    // The rows and parameters are accepted. Naming the rows now lets an interrupted run reopen them.
    this.job.throwIfCancelled();
    await datasets.commitName(this.request.data);
    return state;
  }

  async advance(rounds: number, budgetMs: number): Promise<TrainerState> {
    const trainer = this.trainer;
    const state = (await this.#inTurn(() => trainer.advance(rounds, budgetMs))) as TrainerState;
    const [name, round] = [this.request.checkpoint?.name, state.reports.at(-1)?.round ?? 0];
    const bytes = state.done ? undefined : trainer.dueCheckpoint();
    if (bytes && name !== undefined) {
      const entry = { name, savedAt: Date.now(), details: { round, bytes: bytes.length } };
      const { catalog } = this.context.stores.platform;
      // The run is healthy, and the next write may succeed.
      await catalog.put('checkpoints', { entry, bytes }).catch((error: unknown) => {
        const what = `The checkpoint ${JSON.stringify(name)}`;
        this.#saveWarning ??= `${what} could not be saved after round ${round}. ${messageOf(error)}`;
      });
    }
    return state;
  }

  finish(): Finished {
    const [model, description, warnings] = this.trainer.finish();
    if (this.#saveWarning) warnings.push(this.#saveWarning);
    return { model: model as Finished['model'], description, warnings };
  }

  get hasCheckpoint(): boolean {
    return this.request.checkpoint !== undefined;
  }

  async deleteCheckpoint(): Promise<void> {
    const name = this.request.checkpoint?.name;
    if (name !== undefined) await this.context.stores.platform.catalog.delete('checkpoints', name);
  }

  async free(): Promise<void> {
    this.#trainer?.free();
    await this.#unlock?.();
  }

  get trainer(): TrainerHandle {
    if (!this.#trainer) throw new Error('The run has not started.');
    return this.#trainer;
  }

  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    const { data, validation = data } = this.request;
    return this.context.turns.run(this.job, [data, validation], step);
  }

  #newTrainer(saved: Uint8Array | undefined): TrainerHandle {
    const { wasm, datasets } = this.context;
    const { data, validation, params, model, settings, objective, metric } = this.request;
    const ask =
      (callback: number) =>
      (...scored: Scored) =>
        this.job.ask(
          callback,
          scored,
          scored.map((array) => array.buffer),
        );
    const training = new wasm.TrainingHandle(datasets.get(data), params, model, settings);
    if (validation !== undefined) training.validateOn(datasets.get(validation));
    if (objective !== undefined) training.useObjective(ask(objective));
    if (metric) training.useMetric(metric.name, metric.maximize, ask(metric.callback));
    return training.start(this.job.handle, this.request.checkpoint?.everyMs, saved);
  }
}
