// For readers that parse on the caller's thread: they take turns with it, and stop when told to.

import { nextTurn } from '../common/turn.js';
import { byteChunks } from './bytes.js';
import type { CsvInput } from './bytes.js';

/** A millisecond or two of parsing. */
const STEP_BYTES = 1 << 15;
const TURN_MS = 12;

/** A generator hears of `return()` only when it next yields. This one's signal aborts at once. */
export function stoppable<T>(
  read: (signal: AbortSignal) => AsyncGenerator<T, void>,
): AsyncIterableIterator<T> {
  const controller = new AbortController();
  const items = read(controller.signal);
  const end = { done: true, value: undefined } as const;
  return {
    next: () =>
      items.next().catch((thrown: unknown) => {
        if (controller.signal.aborted) return end;
        throw thrown;
      }),
    return() {
      controller.abort();
      items.return().catch(() => undefined);
      return Promise.resolve(end);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** The bytes of an input. An abort closes it, even while it stalls. */
export async function* bytesUntil(
  input: CsvInput,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const chunks = byteChunks(input);
  const close = () => void chunks.return?.();
  signal?.addEventListener('abort', close);
  try {
    // The first request takes hold of the stream, which could not be closed before.
    const first = chunks.next();
    if (signal?.aborted) close();
    for (let chunk = await first; !chunk.done; chunk = await chunks.next()) yield chunk.value;
    signal?.throwIfAborted();
  } finally {
    signal?.removeEventListener('abort', close);
    close();
  }
}

/** The same bytes in short steps, with turns for the event loop between them. */
export async function* inSteps(
  chunks: AsyncIterable<Uint8Array>,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const pause = pacer(signal);
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += STEP_BYTES) {
      await pause();
      yield chunk.subarray(start, start + STEP_BYTES);
    }
  }
}

/** Returns a function to await between steps of work. It throws once the signal has aborted. */
export function pacer(signal?: AbortSignal): () => Promise<void> {
  let lastTurn = performance.now();
  return async () => {
    if (performance.now() - lastTurn >= TURN_MS) {
      await nextTurn();
      lastTurn = performance.now();
    }
    signal?.throwIfAborted();
  };
}
