import { isNode } from './node.js';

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
