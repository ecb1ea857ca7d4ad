import type { OpenedSource, Piece } from '../input/index.js';
import type { Call } from './call.js';
import { Moved } from '../protocol/channel.js';
import type { SourceRef } from '../protocol/messages.js';

/** Lets the worker pull a source's pieces. Nothing is read before it asks. */
export function exposeSource(call: Call, source: OpenedSource): SourceRef {
  let pieces: AsyncIterator<Piece> | undefined;
  let pass = -1;
  let closed = false;
  let done = false;
  let previous: Promise<unknown> = Promise.resolve();

  const endPass = () => {
    if (!done) pieces?.return?.().catch(() => {});
  };
  const read = async (wantedPass: number) => {
    if (closed) return undefined;
    if (wantedPass !== pass) {
      endPass();
      [pieces, pass, done] = [source.open(), wantedPass, false];
    }
    const result = done ? undefined : await pieces?.next();
    if (result && !result.done) return new Moved(result.value.message, result.value.transfer);
    done = true;
    return undefined;
  };
  call.onClose(() => {
    closed = true;
    endPass();
  });
  // The worker asks ahead, but an iterator takes one question at a time.
  const next = call.expose((wantedPass: number) => {
    const piece = previous.then(() => read(wantedPass));
    previous = piece;
    return piece;
  });
  return { next, canReplay: source.canReplay, options: source.options };
}

/** The size of a source's raw copy. Finding it out may take a download, which ends with the call. */
export function rawBytesOf(call: Call, source: OpenedSource): Promise<number | undefined> {
  const closing = new AbortController();
  call.onClose(() => closing.abort());
  return source.rawBytes(closing.signal);
}
