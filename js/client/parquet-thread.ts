// Starts the thread that decodes Parquet.

import type { Asset } from '../common/assets.js';
import { messageOf } from '../common/errors.js';
import { nextTurn } from '../common/turn.js';
import { Launcher } from './launcher.js';
import { configuredWorker } from './lifecycle.js';
import type { Thread } from './thread.js';

const script: Asset = {
  url: () => new URL('./parquet-worker.js', import.meta.url),
  inline: () => import('#inline/parquet-worker'),
};

/** A worker, or this thread on a page that allows no worker but the `worker.js` that it serves. */
export async function startParquetThread(): Promise<Thread> {
  const configured = configuredWorker();
  const beside = configured && String(configured).replace(/[^/\\]*(\?.*)?$/, 'parquet-worker.js');
  for (const url of beside ? [beside, undefined] : [undefined]) {
    const launcher = new Launcher(url, script);
    try {
      return { ...(await launcher.launch()), terminate: () => launcher.close() };
    } catch {
      await launcher.close();
    }
  }
  return onThisThread();
}

async function onThisThread(): Promise<Thread> {
  const { serveDecoder } = await import('../input/parquet/decoder.js');
  type Listener = (message: unknown) => void;
  const listeners: { caller?: Listener; decoder?: Listener } = {};
  const portOf = (self: keyof typeof listeners, other: keyof typeof listeners) => ({
    post: (message: unknown) => void nextTurn().then(() => listeners[other]?.(message)),
    listen: (receive: Listener) => void (listeners[self] = receive),
  });
  let fail: (reason: string) => void = () => {};
  serveDecoder(portOf('decoder', 'caller'), (thrown) => fail(messageOf(thrown)));
  return {
    ...portOf('caller', 'decoder'),
    watch: (onFailure) => void (fail = onFailure),
    keepAlive() {},
    terminate: () => Promise.resolve((listeners.decoder = undefined)),
  };
}
