import * as single from '#wasm/single';
import * as threads from '#wasm/threads';
import type { Build } from '../protocol/messages.js';
import { MOST_PAGES, PAGE_BYTES, sharedMemory } from '../common/memory.js';
import { type Invitation, nextMessage, setPoolPorts } from './pool.js';

/** The exports that both training builds have. */
export type Wasm = Omit<
  typeof threads,
  'default' | 'initSync' | 'initThreadPool' | `wbg_${string}`
>;

export interface Instance {
  wasm: Wasm;
  memory: WebAssembly.Memory;
  /** The size that the memory may grow to. */
  mostBytes: number;
}

/** A stack of 2 MiB, and some to spare. */
const THREAD_BYTES = 2.25 * 2 ** 20;

export async function instantiate(
  build: Build,
  module: WebAssembly.Module,
  ports: MessagePort[],
): Promise<Instance> {
  if (build === 'single') {
    const { memory } = single.initSync({ module });
    return { wasm: single, memory, mostBytes: MOST_PAGES * PAGE_BYTES };
  }
  const { memory, maximum } = sharedMemory();
  const heap = threads.initSync({ module, memory });
  // A thread that instantiates while another grows the memory can miss the new size and trap, as
  // V8 does in Node 20. So the room for all their stacks is made first.
  const room = (ports.length + 1) * THREAD_BYTES;
  heap.__wbindgen_free(heap.__wbindgen_malloc(room, 1), room, 1);
  setPoolPorts(ports);
  if (ports.length > 0) await threads.initThreadPool(ports.length);
  return { wasm: threads, memory, mostBytes: maximum * PAGE_BYTES };
}

/** Turns this worker into a pool thread. It never returns to its event loop. */
export async function joinPool(introduction: MessagePort): Promise<void> {
  const port = (await nextMessage(introduction)) as MessagePort;
  const { module, memory, receiver } = (await nextMessage(port)) as Invitation;
  threads.initSync({ module, memory });
  port.postMessage('ready');
  threads.wbg_rayon_start_worker(receiver);
}
