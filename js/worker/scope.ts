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

const turns: (() => void)[] = [];
let turnPort: MessagePort | undefined;

/** Lets the event loop run. Timers would be slowed to a crawl in a hidden tab; messages are not. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    // Node drains one port's messages before it looks at any other's.
    if (isNode()) return void setImmediate(resolve);
    if (!turnPort) {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => turns.shift()?.();
      turnPort = port2;
    }
    turns.push(resolve);
    turnPort.postMessage(undefined);
  });
}
