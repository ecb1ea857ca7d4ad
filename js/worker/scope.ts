import type { Port } from '../protocol/channel.js';
import { isNode, nodeModule } from '../common/node.js';

/** The way to the thread that started this worker. */
export function parentPort(): Port {
  const nodePort = isNode() ? nodeModule('node:worker_threads').parentPort : undefined;
  const port = (nodePort ?? globalThis) as unknown as MessagePort;
  return {
    post: (message, transfer) => port.postMessage(message, transfer),
    listen(receive) {
      port.onmessage = (event) => receive(event.data);
      port.onmessageerror = () => crash(new Error('a message could not be read'));
    },
  };
}

/** Raises an error where the caller's thread sees it, and so ends the engine. */
export function crash(error: unknown): void {
  queueMicrotask(() => {
    throw error;
  });
}
