import { withDeadline } from '../common/deadline.js';
import { messageOf } from '../common/errors.js';
import { isNode, nodeModule } from '../common/node.js';
import type { Port } from '../protocol/channel.js';

const EXIT_SECONDS = 2;

/** A browser's `Worker` or Node's, behind one face. */
export interface Thread extends Port {
  /** Hears of an uncaught error, a script that does not load, or an exit. */
  watch(onFailure: (reason: string) => void): void;
  /** Whether this thread keeps a Node process running. At first it does not. */
  keepAlive(alive: boolean): void;
  terminate(): Promise<void>;
}

/** A worker's script. Only Node runs source text; a browser gets it as a blob URL. */
export type Script = { url: URL | string } | { source: string };

export function spawn(script: Script): Thread {
  return isNode() || 'source' in script ? nodeThread(script) : webThread(script.url);
}

function webThread(url: URL | string): Thread {
  const worker = new Worker(url, { name: 'wasmboost' });
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    listen(receive) {
      worker.onmessage = (event) => receive(event.data);
    },
    watch(onFailure) {
      worker.onmessageerror = () => onFailure('a message could not be read');
      worker.onerror = (event) => {
        // It becomes a rejection, so the page's own error handlers need not see it too.
        event.preventDefault();
        onFailure(event.message || 'the script did not load');
      };
    },
    keepAlive() {},
    terminate: () => Promise.resolve(worker.terminate()),
  };
}

function nodeThread(script: Script): Thread {
  const { Worker } = nodeModule('node:worker_threads');
  // The parent's flags, such as --input-type, can keep a worker from starting.
  const worker =
    'source' in script
      ? new Worker(script.source, { execArgv: [], eval: true })
      : new Worker(String(script.url).startsWith('file:') ? new URL(script.url) : script.url, {
          execArgv: [],
        });
  let receive: (message: unknown) => void = () => {};
  let fail: (reason: string) => void = () => {};
  worker.on('message', (message) => receive(message));
  worker.on('messageerror', (error) => fail(messageOf(error)));
  worker.on('error', (error) => fail(messageOf(error)));
  worker.on('exit', (code) => fail(`the thread exited with code ${code}`));
  worker.unref();
  return {
    post: (message, transfer) => worker.postMessage(message, transfer as never[]),
    listen: (listener) => void (receive = listener),
    watch: (listener) => void (fail = listener),
    keepAlive: (alive) => (alive ? worker.ref() : worker.unref()),
    async terminate() {
      // Bun 1.3 cannot end a thread that is waiting for work, and never says so.
      await withDeadline(worker.terminate(), EXIT_SECONDS, Error).catch(() => {});
    },
  };
}
