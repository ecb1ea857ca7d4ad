import type { JobHandle, SourceHandle } from '#wasm/threads';
import { FAILED, type JobSetup, type SourceRef, type Tick } from '../protocol/messages.js';
import type { Status } from '../protocol/status.js';
import { nextTurn } from '../common/turn.js';
import type { Wasm } from './wasm.js';

/** While one piece is being read, this many more are being made on the caller's thread. */
const PIECES_AHEAD = 2;

type Ask = (callback: number, argument: unknown, transfer: Transferable[]) => Promise<unknown>;

/** Something in wasm memory or in storage that a job has to give back. */
interface Resource {
  free(): void | Promise<void>;
}

/** One public call, as the worker sees it. */
export class Job {
  readonly handle: JobHandle;
  /** Whether the caller wants the result so far. */
  isStopped = false;
  readonly #steps = new Set<Promise<unknown>>();
  readonly #waiting = new Set<(error: Error) => void>();
  readonly #resources = new Map<number, Resource>();
  /** Reports that wait their turn: the latest of each phase. */
  readonly #ticks: Tick[] = [];
  #reporting: Promise<void> | undefined;
  #cancelled = false;

  constructor(
    private readonly wasm: Wasm,
    threads: number,
    private readonly setup: JobSetup,
    private readonly askCaller: Ask,
  ) {
    this.handle = new wasm.JobHandle(this, threads, Uint32Array.from(setup.periods));
  }

  /** Runs a step. The job does not end before it has. */
  async run<T>(step: () => T): Promise<Awaited<T>> {
    const result = (async () => step())();
    this.#steps.add(result);
    try {
      return await result;
    } finally {
      this.#steps.delete(result);
    }
  }

  /** Calls back to the caller's thread. Rejects if the call fails or ends meanwhile. */
  ask(callback: number, argument: unknown, transfer: Transferable[] = []): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.throwIfCancelled();
      this.#waiting.add(reject);
      void this.askCaller(callback, argument, transfer)
        .then((answer) => (answer === FAILED ? this.#cancel() : resolve(answer)), reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  /** The caller's source, for Rust to pull from. */
  source({ next, canReplay, options }: SourceRef): SourceHandle {
    let pass = 0;
    let ahead: Promise<unknown>[] = [];
    const reader = {
      canReplay,
      next: () => {
        while (ahead.length <= PIECES_AHEAD) {
          const piece = this.ask(next, pass);
          // A piece that is never taken may still fail.
          piece.catch(() => {});
          ahead.push(piece);
        }
        return ahead.shift();
      },
      replay: () => {
        [pass, ahead] = [pass + 1, []];
        return Promise.resolve();
      },
    };
    return new this.wasm.SourceHandle(reader, options);
  }

  own<T extends Resource>(id: number, resource: T): T {
    this.#resources.set(id, resource);
    return resource;
  }

  owned<T extends Resource>(id: number, kind: { prototype: T }): T {
    const resource = this.#resources.get(id);
    if (!resource || Object.getPrototypeOf(resource) !== kind.prototype) {
      throw new Error(`The call owns nothing of that kind under ${id}.`);
    }
    return resource as T;
  }

  throwIfCancelled(): void {
    if (this.#cancelled) throw cancelled();
  }

  /** Called from Rust between slices of work. */
  async pause(): Promise<void> {
    await nextTurn();
    this.throwIfCancelled();
  }

  /** Called from Rust. One report is under way at a time, so a blocked page gets no burst later. */
  report(due: number[], status: Status): void {
    const outdated = this.#ticks.at(-1)?.status.phase === status.phase && this.#ticks.pop();
    this.#ticks.push({ due: outdated ? [...new Set([...outdated.due, ...due])] : due, status });
    this.#reporting ??= this.#sendReports();
  }

  /** A report that is still waiting must not run the task by its old period. */
  setPeriod(task: number, everyMs: number): void {
    this.handle.setPeriod(task, everyMs);
    for (const tick of this.#ticks) tick.due = tick.due.filter((due) => due !== task);
  }

  /** Reports the status now, and waits until the caller has seen it. */
  async flush(): Promise<void> {
    this.handle.tick(true);
    await this.#reporting;
  }

  /** Stops the work and frees what the job owns. Returns its time by stage. */
  async end(): Promise<Record<string, number>> {
    this.#cancel();
    await Promise.allSettled(this.#steps);
    for (const resource of this.#resources.values()) await resource.free();
    const timings = Object.fromEntries(this.handle.timings() as [string, number][]);
    this.handle.free();
    return timings;
  }

  async #sendReports(): Promise<void> {
    for (let tick; (tick = this.#ticks.shift());) {
      await this.ask(this.setup.onTick, tick).catch(() => {});
    }
    this.#reporting = undefined;
  }

  #cancel(): void {
    this.#cancelled = true;
    for (const reject of this.#waiting) reject(cancelled());
  }
}

/** Unwinds the work. The caller's thread has the true reason, and ignores this one. */
function cancelled(): Error {
  const fields = { name: 'WasmboostError', code: 'ABORTED' };
  return Object.assign(new Error('The call has ended.'), fields);
}
