import { WasmboostError, messageOf } from '../common/errors.js';
import { compileWasm } from '../common/assets.js';
import { withDeadline } from '../common/deadline.js';
import { isNode, nodeModule } from '../common/node.js';
import { assets } from './assets.js';
import { Channel, type Reply } from '../protocol/channel.js';
import { watchClosing } from './closing.js';
import { Launcher } from './launcher.js';
import {
  type Build,
  type CallerMethods,
  FAILED,
  type WorkerMethods,
} from '../protocol/messages.js';
import { nodeFolders } from './scratch.js';
import { type Configuration, wasmUrlOf } from './settings.js';
import type { Thread } from './thread.js';

/** Past this many, threads mostly wait for memory. */
const MOST_DEFAULT_THREADS = 16;
const POOL_START_SECONDS = 10;

type Link = Channel<CallerMethods, WorkerMethods>;

export interface Started {
  info: { threads: number; build: Build; reason?: string };
}

/** What the engine needs from a call that is under way. */
export interface Listener {
  answer(callback: number, argument: unknown): Reply<unknown>;
  fail(error: unknown): void;
}

/** A set of workers, from their start to their end. One that has ended is never used again. */
export class Engine {
  readonly started: Promise<Started>;
  readonly calls = new Map<number, Listener>();
  /** How many unsettled calls and undisposed data sets depend on this engine. */
  users = 0;
  ended: WasmboostError | undefined;

  readonly #launcher: Launcher;
  readonly #folders: ReturnType<typeof nodeFolders> | undefined;
  readonly #links: Link[] = [];
  #main: { thread: Thread; link: Link } | undefined;
  #onFailure: (reason: string) => void = () => {};
  #terminated: Promise<void> = Promise.resolve();
  #requests = 0;
  #nextId = 0;

  constructor(readonly settings: Configuration) {
    this.#launcher = new Launcher(settings.workerUrl);
    this.#folders = isNode() ? nodeFolders(settings.directory) : undefined;
    this.started = this.#start().catch(async (error: unknown) => {
      const text = `The engine could not start: ${messageOf(error)}`;
      await this.end(
        isLoadFailure(error) ? error : new WasmboostError('LOAD_FAILED', text, { cause: error }),
      );
      throw this.ended as WasmboostError;
    });
    // Every request awaits it; an engine that ends unused has nobody to tell.
    this.started.catch(() => {});
    globalThis.addEventListener?.('pagehide', this.#onPageHide);
  }

  /** A name for a call, or for something that the worker is about to make. */
  newId(): number {
    return this.#nextId++;
  }

  /** Requests reach the worker in the order in which they are made. */
  async request<Name extends keyof WorkerMethods>(
    method: Name,
    args: Parameters<WorkerMethods[Name]>,
  ): Promise<ReturnType<WorkerMethods[Name]>> {
    await this.started;
    if (this.ended || !this.#main) throw this.ended as WasmboostError;
    const { thread, link } = this.#main;
    if (this.#requests++ === 0) thread.keepAlive(true);
    try {
      return await link.call(method, args);
    } finally {
      if (--this.#requests === 0 && !this.ended) thread.keepAlive(false);
    }
  }

  /** Rejects everything under way with `reason`, and ends the workers. */
  end(reason: WasmboostError): Promise<void> {
    if (this.ended) return this.#terminated;
    this.ended = reason;
    globalThis.removeEventListener?.('pagehide', this.#onPageHide);
    for (const link of this.#links) link.close(reason);
    for (const call of this.calls.values()) call.fail(reason);
    this.#terminated = this.#launcher.close().then(() => this.#folders?.remove());
    return this.#terminated;
  }

  /** Safari is slow to reclaim the shared memory of a page that has gone. */
  readonly #onPageHide = (event: PageTransitionEvent) => {
    if (!event.persisted) void this.#launcher.close();
  };

  async #start(): Promise<Started> {
    const reason = whyNoThreads(this.settings);
    if (reason !== undefined) return this.#startBuild('single', 1, reason);
    try {
      return await this.#startBuild('threads', this.settings.threads ?? defaultThreads());
    } catch (error) {
      if (this.ended || !this.#launcher.hasLaunched) throw error;
      // A wrong address is for the developer to mend, and one thread would hide it.
      if (isLoadFailure(error) && wasmUrlOf(this.settings, 'threads') !== undefined) throw error;
      return this.#fallBack(`The threads could not start: ${messageOf(error)}`);
    }
  }

  async #fallBack(reason: string): Promise<Started> {
    for (const link of this.#links.splice(0)) link.close(new Error(reason));
    await this.#launcher.terminateAll();
    return this.#startBuild('single', 1, reason).catch((cause: unknown) => {
      const text = `${reason}\nNor could the single build: ${messageOf(cause)}`;
      throw new WasmboostError('LOAD_FAILED', text, { cause });
    });
  }

  async #startBuild(build: Build, threads: number, reason?: string): Promise<Started> {
    const compiled = compileWasm(assets[build], wasmUrlOf(this.settings, build));
    compiled.catch(() => {});
    const failed = new Promise<never>((_, reject) => {
      this.#onFailure = (reason) => reject(new Error(reason));
    });
    failed.catch(() => {});
    const main = await this.#launch();
    const pool = await Promise.all(Array.from({ length: threads - 1 }, () => this.#launch()));
    const module = await compiled;

    // The memory goes from worker to worker. A reference on this thread would keep it allocated
    // after a shutdown, until this thread's next garbage collection.
    const ports = pool.map(({ link }) => {
      const { port1, port2 } = new MessageChannel();
      link.call('joinPool', [port1], [port1]).catch(() => {});
      return port2;
    });
    const folders = this.#folders && { saved: this.#folders.saved, scratch: this.#folders.scratch };
    const ready = main.link.call('start', [{ build, module, ports, folders }], ports);
    const silent = () => new Error('a worker did not answer in time');
    await withDeadline(Promise.race([ready, failed]), POOL_START_SECONDS, silent);
    this.#onFailure = (reason) => void this.#crash(reason);
    this.#main = main;
    return { info: { build, threads, ...(reason && { reason }) } };
  }

  async #launch(): Promise<{ thread: Thread; link: Link }> {
    const thread = await this.#launcher.launch();
    thread.watch((reason) => this.#onFailure(reason));
    const ask: CallerMethods['ask'] = (call, callback, argument) =>
      this.calls.get(call)?.answer(callback, argument) ?? FAILED;
    const closing = watchClosing((reason) => void this.end(reason));
    const link: Link = new Channel(thread, { ask, closing }, (error) =>
      this.#onFailure(messageOf(error)),
    );
    this.#links.push(link);
    return { thread, link };
  }

  #crash(reason: string): Promise<void> {
    return this.end(
      new WasmboostError(
        'ENGINE_CRASHED',
        `A worker failed (${reason}), perhaps for lack of memory. Models and named data sets are ` +
          'intact; the next call starts a fresh engine.',
      ),
    );
  }
}

function isLoadFailure(error: unknown): error is WasmboostError {
  return error instanceof WasmboostError && error.code === 'LOAD_FAILED';
}

function whyNoThreads(settings: Configuration): string | undefined {
  if (settings.build === 'single') return `configure({ build: 'single' }) chose it.`;
  if (globalThis.crossOriginIsolated === false) {
    return (
      'The page is not cross-origin isolated. Threads need the headers ' +
      'Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.'
    );
  }
  if (typeof SharedArrayBuffer === 'undefined') return 'This browser has no SharedArrayBuffer.';
  return undefined;
}

function defaultThreads(): number {
  const cores = isNode()
    ? nodeModule('node:os').availableParallelism()
    : navigator.hardwareConcurrency;
  return Math.min(cores || 1, MOST_DEFAULT_THREADS);
}
