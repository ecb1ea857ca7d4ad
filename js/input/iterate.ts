import { callbackFailed, WasmboostError } from '../common/errors.js';
import { nextTurn } from '../common/turn.js';

/** A stream that always has an item ready, even an empty one, holds the thread no longer than this. */
const TURN_MS = 12;

/** Anything that hands out items one at a time. */
export type Stream<T> =
  Iterable<T> | AsyncIterable<T> | Iterator<T> | AsyncIterator<T> | ReadableStream<T>;

export function isStream(value: unknown): value is Stream<unknown> {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  const { next, getReader } = value as Partial<Iterator<unknown> & ReadableStream>;
  if (typeof next === 'function' || typeof getReader === 'function') return true;
  return Symbol.iterator in value || Symbol.asyncIterator in value;
}

/** A reader comes first: Safari cannot iterate a `ReadableStream`. */
export function iteratorOf<T>(stream: Stream<T>): Iterator<T> | AsyncIterator<T> {
  if ('getReader' in stream) {
    const reader = stream.getReader();
    return {
      next: () => reader.read() as Promise<IteratorResult<T>>,
      return: () => reader.cancel().then(() => ({ done: true, value: undefined })),
    };
  }
  if (Symbol.asyncIterator in stream) return stream[Symbol.asyncIterator]();
  return Symbol.iterator in stream ? stream[Symbol.iterator]() : stream;
}

/** The items of one of the caller's streams, with its failures named as such. */
export class Puller<T> {
  private iterator: Iterator<T> | AsyncIterator<T> | undefined;
  private closed = false;
  private lastTurn = performance.now();

  constructor(private readonly open: () => Stream<T> | Promise<Stream<T>>) {}

  async next(): Promise<IteratorResult<T, unknown>> {
    // The stream is opened first, so that a `close` during the turn reaches it.
    if (this.iterator && performance.now() - this.lastTurn >= TURN_MS) {
      await nextTurn();
      this.lastTurn = performance.now();
    }
    try {
      if (!this.iterator && !this.closed) this.iterator = iteratorOf(await this.open());
      if (this.closed) this.close();
      const result = (await this.iterator?.next()) ?? { done: true, value: undefined };
      if (result.done) [this.iterator, this.closed] = [undefined, true];
      return result;
    } catch (thrown) {
      this.iterator = undefined;
      throw thrown instanceof WasmboostError ? thrown : callbackFailed('The source', thrown);
    }
  }

  /** Does not wait: a stalled generator would not answer, and the call has its outcome already. */
  close(): void {
    const { iterator } = this;
    [this.iterator, this.closed] = [undefined, true];
    void (async () => iterator?.return?.())().catch(() => undefined);
  }
}

/** Runs `read` over a stream. Ending the result closes the stream at once, even while it stalls. */
export function readThrough<T, R>(
  open: () => Stream<T> | Promise<Stream<T>>,
  read: (items: Puller<T>) => AsyncGenerator<R>,
): AsyncIterator<R> {
  const items = new Puller(open);
  const results = read(items);
  return {
    next: () =>
      results.next().catch((thrown: unknown) => {
        items.close();
        throw thrown;
      }),
    return: () => {
      items.close();
      return Promise.resolve({ done: true, value: undefined });
    },
  };
}

/** The items of each iterator in turn. Ending the result ends the one being read, at once. */
export function chain<T>(openers: readonly (() => AsyncIterator<T>)[]): AsyncIterator<T> {
  const waiting = openers.toReversed();
  let current: AsyncIterator<T> | undefined;
  return {
    async next() {
      while ((current ??= waiting.pop()?.())) {
        const result = await current.next();
        if (!result.done) return result;
        current = undefined;
      }
      return { done: true, value: undefined };
    },
    async return() {
      waiting.length = 0;
      await current?.return?.();
      return { done: true, value: undefined };
    },
  };
}
