import { WasmboostError, callbackFailed } from '../common/errors.js';
import { check } from '../common/options.js';
import { type CallOptions, type PeriodicTask, aPeriod } from './call-options.js';
import type { Status } from '../protocol/status.js';
import type { Reply } from '../protocol/channel.js';
import type { Engine, Listener } from './engine.js';
import { currentEngine } from './lifecycle.js';
import { FAILED, type Operations, type Tick } from '../protocol/messages.js';
import { cancelUnread } from './unread.js';

const PROGRESS_MS = 100;

/** With the `sources` that an abort closes, also before their turn to be read. */
export type CallSetup = CallOptions & { sources?: unknown[] };

type Task = PeriodicTask & { name: string; running?: boolean };

/**
 * Runs `body` as one call on the engine. It rejects as soon as the signal fires, a callback throws
 * or the engine ends, and whatever `body` made on the engine is freed.
 */
export async function runCall<T>(options: CallSetup, body: (call: Call) => Promise<T>): Promise<T> {
  const call = new Call(options);
  try {
    const result = await call.race(body(call));
    await call.flush();
    await call.succeed();
    return result;
  } finally {
    await call.end();
  }
}

/** One public call, as the caller's thread sees it. */
export class Call implements Listener {
  readonly engine: Engine;
  readonly #id: number;
  readonly #callbacks: ((argument: never) => Reply<unknown>)[] = [];
  readonly #closers: (() => void)[] = [];
  readonly #cleanups: (() => Promise<void>)[] = [];
  readonly #lastSteps: (() => Promise<void>)[] = [];
  readonly #waiting = new Set<(error: unknown) => void>();
  readonly #tasks: Task[];
  readonly #signal: AbortSignal | undefined;
  #failure: { error: unknown } | undefined;
  #isFlushing = false;
  #ending: Promise<void> | undefined;

  constructor({ signal, onProgress, periodic = [], sources = [] }: CallSetup) {
    const cancelSources = () => void Promise.allSettled(sources.map(cancelUnread));
    if (signal?.aborted) {
      cancelSources();
      throw abortError(signal);
    }
    this.engine = currentEngine();
    this.engine.users++;
    this.#id = this.engine.newId();
    this.engine.calls.set(this.#id, this);

    this.#signal = signal;
    const abort = () => {
      this.fail(abortError(signal));
      cancelSources();
    };
    signal?.addEventListener('abort', abort);
    this.onClose(() => signal?.removeEventListener('abort', abort));

    const run = (status: Status) => onProgress?.(status);
    this.#tasks = [
      { name: 'onProgress', everyMs: onProgress ? PROGRESS_MS : 0, run },
      ...periodic.map((task, index) => ({
        name: `periodic[${index}].run`,
        everyMs: task.everyMs,
        run: task.run.bind(task),
      })),
    ];
    const onTick = this.expose((tick: Tick) => this.#runTasks(tick));
    const periods = this.#tasks.map((task) => Math.ceil(task.everyMs));
    this.#inBackground(this.engine.request('begin', [this.#id, { onTick, periods }]));
  }

  /** Runs one step of this call on the worker. */
  async request<Name extends keyof Operations>(
    name: Name,
    argument: Parameters<Operations[Name]>[0],
  ): Promise<ReturnType<Operations[Name]>> {
    if (this.#failure) throw this.#failure.error;
    const result = await this.race(this.engine.request('run', [this.#id, name, argument]));
    return result as ReturnType<Operations[Name]>;
  }

  /** Runs a last step that cannot be undone. Once it has begun, no abort or callback fails it. */
  async commit<Name extends 'nameData' | 'commitFit'>(name: Name, id: number) {
    if (this.#failure) throw this.#failure.error;
    return (await this.engine.request('run', [this.#id, name, id])) as ReturnType<Operations[Name]>;
  }

  /** Runs `step`, which must not reject, once nothing can fail this call any more. */
  onSuccess(step: () => Promise<void>): void {
    this.#lastSteps.push(step);
  }

  /** The last moment at which this call can fail. */
  async succeed(): Promise<void> {
    if (this.#failure) throw this.#failure.error;
    await Promise.all(this.#lastSteps.splice(0).map((step) => step()));
  }

  /** Lets the worker call `callback`, by the number returned. If it throws, this call fails. */
  expose(callback: (argument: never) => Reply<unknown>): number {
    return this.#callbacks.push(callback) - 1;
  }

  /** Settles as `work` does, or sooner if this call fails. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject: (error: unknown) => void) => {
      this.#waiting.add(reject);
      void work.then(resolve, reject).finally(() => this.#waiting.delete(reject));
      if (this.#failure) reject(this.#failure.error);
    });
  }

  /** Runs the user's code, whose failure is reported under `name`. */
  async callUser<T>(name: string, code: () => T): Promise<Awaited<T>> {
    try {
      return await code();
    } catch (thrown) {
      throw callbackFailed(name, thrown);
    }
  }

  /** Runs `close` the moment that this call ends or fails. */
  onClose(close: () => void): void {
    if (this.#failure) close();
    else this.#closers.push(close);
  }

  /** Runs `cleanup` once the worker has stopped working on this call. */
  afterEnd(cleanup: () => Promise<void>): void {
    if (this.engine.calls.has(this.#id)) this.#cleanups.push(cleanup);
    else void cleanup();
  }

  /** Reports the last status. */
  async flush(): Promise<void> {
    this.#isFlushing = true;
    if (this.#tasks[0]?.everyMs) await this.request('flush', undefined);
  }

  async answer(callback: number, argument: unknown): Promise<unknown> {
    try {
      if (!this.#failure) return await this.#callbacks[callback]?.(argument as never);
    } catch (error) {
      this.fail(error);
    }
    return FAILED;
  }

  fail(error: unknown): void {
    if (this.#failure) return;
    this.#failure = { error };
    for (const reject of this.#waiting) reject(error);
    for (const close of this.#closers.splice(0)) close();
  }

  end(): Promise<void> {
    this.fail(new WasmboostError('DISPOSED', 'The call has ended.'));
    return (this.#ending ??= this.#leave());
  }

  /** After an abort the cleaning up goes on behind the caller's back, so that it can reject now. */
  async #leave(): Promise<void> {
    const ended = this.#cleanUp();
    if (this.#signal?.aborted) this.engine.users--;
    else await ended.finally(() => this.engine.users--);
  }

  async #cleanUp(): Promise<void> {
    // An engine that has ended has freed everything already.
    await this.engine.request('end', [this.#id]).catch(() => {});
    this.engine.calls.delete(this.#id);
    await Promise.all(this.#cleanups.splice(0).map((cleanup) => cleanup()));
  }

  /** A task that is still running from last time is skipped, but progress never misses the end. */
  #runTasks({ due, status }: Tick): void {
    for (const task of due.map((index) => this.#tasks[index])) {
      if (!task || task.everyMs === 0 || this.#failure) continue;
      if (task.running && !(this.#isFlushing && task === this.#tasks[0])) continue;
      this.#inBackground(this.#runTask(task, status));
    }
  }

  async #runTask(task: Task, status: Status): Promise<void> {
    const setPeriod = (everyMs: number) => {
      check('task.everyMs', everyMs, aPeriod);
      task.everyMs = everyMs;
      const period = { task: this.#tasks.indexOf(task), everyMs: Math.ceil(everyMs) };
      this.#inBackground(this.request('setPeriod', period));
    };
    const handle = {
      get everyMs() {
        return task.everyMs;
      },
      set everyMs(everyMs) {
        setPeriod(everyMs);
      },
    };
    task.running = true;
    await this.callUser(task.name, () => task.run({ ...status }, handle));
    task.running = false;
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.fail(error));
  }
}

function abortError(signal: AbortSignal | undefined): Error {
  const reason: unknown = signal?.reason;
  if (reason instanceof DOMException && reason.name === 'AbortError') return reason;
  return Object.assign(new DOMException('The call was aborted.', 'AbortError'), { cause: reason });
}
