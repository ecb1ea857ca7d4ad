import { WasmboostError, messageOf } from '../common/errors.js';
import { type Asset, addressOf, fetchOk, readInline } from '../common/assets.js';
import { withDeadline } from '../common/deadline.js';
import { isNode } from '../common/node.js';
import { assets } from './assets.js';
import { GREETING } from '../protocol/messages.js';
import { type Script, type Thread, spawn } from './thread.js';

/** The first worker may have to download its script; the others find it in the cache. */
const FIRST_START_SECONDS = 30;
const LATER_START_SECONDS = 10;

/** Starts workers from the first form of the script that this page is allowed to run. */
export class Launcher {
  #script: Script | undefined;
  readonly #threads: Thread[] = [];
  readonly #abandons: (() => void)[] = [];
  #closed = false;
  readonly #blobUrls: string[] = [];

  constructor(
    private readonly workerUrl: URL | string | undefined,
    private readonly asset: Asset = assets.worker,
  ) {}

  get hasLaunched(): boolean {
    return this.#script !== undefined;
  }

  /** Resolves once the worker has run its script. The first call must end before others begin. */
  async launch(): Promise<Thread> {
    if (this.#script) return this.#start(this.#script, LATER_START_SECONDS);
    const failures: string[] = [];
    for (const [place, candidate] of this.#candidates()) {
      if (this.#closed) break;
      try {
        const script = await withDeadline(candidate(), FIRST_START_SECONDS, tooSlow);
        const thread = await this.#start(script, FIRST_START_SECONDS);
        this.#script = script;
        return thread;
      } catch (error) {
        failures.push(`from ${place}: ${messageOf(error)}`);
      }
    }
    throw new WasmboostError(
      'LOAD_FAILED',
      `Could not start a worker ${failures.join('; nor ')}. Serve wasmboost/worker.js from the ` +
        `page's origin and pass its address to configure({ workerUrl }), or allow blob: in the ` +
        `Content-Security-Policy's worker-src.`,
    );
  }

  /** Ends every worker started so far, those still starting included. */
  async terminateAll(): Promise<void> {
    for (const abandon of this.#abandons.splice(0)) abandon();
    const threads = this.#threads.splice(0);
    for (const thread of threads) thread.watch(() => {});
    await Promise.all(threads.map((thread) => thread.terminate()));
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const url of this.#blobUrls.splice(0)) URL.revokeObjectURL(url);
    await this.terminateAll();
  }

  /** Each form of the script, after the name that an error gives it. */
  #candidates(): [string, () => Promise<Script>][] {
    const { workerUrl, asset } = this;
    const real = async (): Promise<Script> => {
      const url = workerUrl ?? asset.url();
      // Browsers refuse a worker from another origin, such as a CDN, but run a copy of it.
      if (isNode() || isSameOrigin(url)) return { url };
      return this.#fromSource(await (await fetchOk(url)).text());
    };
    if (workerUrl !== undefined) return [[String(workerUrl), real]];
    const inline = async () => this.#fromSource(new TextDecoder().decode(await readInline(asset)));
    return [
      [addressOf(asset), real],
      ['its inline copy', inline],
    ];
  }

  #fromSource(source: string): Script {
    if (isNode()) return { source };
    const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
    this.#blobUrls.push(url);
    return { url };
  }

  async #start(script: Script, seconds: number): Promise<Thread> {
    if (this.#closed) throw new Error('the engine has ended');
    const thread = spawn(script);
    this.#threads.push(thread);
    const greeted = new Promise<void>((resolve, reject) => {
      this.#abandons.push(() => reject(new Error('the engine has ended')));
      thread.listen((message) => {
        if (message === GREETING) resolve();
        else reject(new Error('the script is not the worker of this version of wasmboost'));
      });
      thread.watch((reason) => reject(new Error(reason)));
    });
    try {
      await withDeadline(greeted, seconds, tooSlow);
      return thread;
    } catch (error) {
      await thread.terminate();
      throw error;
    }
  }
}

function tooSlow(): Error {
  return new Error('it did not answer in time');
}

function isSameOrigin(url: URL | string): boolean {
  const base = typeof document === 'undefined' ? location.href : document.baseURI;
  return new URL(url, base).origin === location.origin;
}
