import type { FitHandle } from '#wasm/threads';
import { fromWasm, messageOf } from '../common/errors.js';
import { Moved } from '../protocol/channel.js';
import type { FitRequest, Scored, Trained } from '../protocol/messages.js';
import { CheckpointSlot } from './checkpoint.js';
import type { Context } from './context.js';
import type { Job } from './job.js';
import type { Turn } from './turns.js';

/** One call to train, cross-validate or tune, and what Rust's `Caller` asks of the worker. */
export class Run {
  readonly #checkpoint: CheckpointSlot | undefined;
  #turn: Turn | undefined;

  constructor(
    private readonly context: Context,
    private readonly job: Job,
    private readonly request: FitRequest,
  ) {
    this.#checkpoint = request.checkpoint && new CheckpointSlot(context.stores, request.checkpoint);
  }

  /** The calls that give a model, and resume from a checkpoint. */
  async train<T extends Trained>(method: 'train' | 'autoTrain' | 'tune'): Promise<Moved<T>> {
    const slot = this.#checkpoint;
    const saved = await slot?.open();
    const { everyMs, restarts = false } = slot?.isOpen ? slot.request : {};
    const trained = await this.fit<T>((handle) => handle.train(method, everyMs, saved, restarts));
    if (slot?.warning) trained.warnings.push(slot.warning);
    return new Moved(trained, [trained.model.buffer]);
  }

  async fit<T>(run: (handle: FitHandle) => Promise<unknown>): Promise<T> {
    const handle = this.#newHandle();
    await this.#takeTurn().catch((error: unknown) => {
      handle.free();
      throw error;
    });
    try {
      return (await run(handle)) as T;
    } finally {
      this.#turn?.release();
    }
  }

  /** Does what cannot be undone, once the call has succeeded. Returns warnings. */
  async commit(): Promise<string[]> {
    const warnings: string[] = [];
    const warn = (what: string) => (thrown: unknown) =>
      void warnings.push(`${what} ${messageOf(fromWasm(thrown))}`);
    const naming = this.context.datasets.commitName(this.request.data);
    await naming.catch(warn('The rows could not be kept under their name.'));
    const name = JSON.stringify(this.request.checkpoint?.name);
    await this.#checkpoint?.delete().catch(warn(`The checkpoint ${name} could not be deleted.`));
    return warnings;
  }

  async free(): Promise<void> {
    await this.#checkpoint?.close();
  }

  /** Called from Rust, as are the public members below. */
  get isStopped(): boolean {
    return this.job.isStopped;
  }

  get hasListener(): boolean {
    return this.request.listener !== undefined;
  }

  /** Naming the rows now lets an interrupted run open them again. */
  async start(): Promise<void> {
    this.job.throwIfCancelled();
    await this.context.datasets.commitNameIfFree(this.request.data);
  }

  giveWay(): Promise<void> | undefined {
    return this.#turn?.isWanted() ? this.#takeTurn() : undefined;
  }

  /** The listener may await another call on the same data set, so that is let go meanwhile. */
  async tell(event: unknown): Promise<unknown> {
    const { listener } = this.request;
    if (listener === undefined) return false;
    this.#turn?.release();
    const isStopped = await this.job.ask(listener, event);
    await this.#takeTurn();
    return isStopped;
  }

  async saveCheckpoint(bytes: Uint8Array, round: number): Promise<void> {
    await this.#checkpoint?.save(bytes, round);
  }

  async #takeTurn(): Promise<void> {
    const { data, validation = data } = this.request;
    this.#turn?.release();
    this.#turn = await this.context.turns.take(this.job, [data, validation]);
  }

  #newHandle(): FitHandle {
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
    const rows = datasets.get(data);
    const handle = new wasm.FitHandle(this.job.handle, this, rows, params, model, settings);
    if (validation !== undefined) handle.validateOn(datasets.get(validation));
    if (objective !== undefined) handle.useObjective(ask(objective));
    if (metric) handle.useMetric(metric.name, metric.maximize, ask(metric.callback));
    return handle;
  }
}
