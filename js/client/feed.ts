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

  const read = async (wantedPass: number) => {
    if (closed) return undefined;
    if (wantedPass !== pass) [pieces, pass, done] = [source.open(), wantedPass, false];
    const result = done ? undefined : await pieces?.next();
    if (result && !result.done) return new Moved(result.value.message, result.value.transfer);
    done = true;
    return undefined;
  };
  call.onClose(() => {
    closed = true;
    if (!done) pieces?.return?.().catch(() => {});
  });
  // The worker asks ahead, but an iterator takes one question at a time.
  const next = call.expose((wantedPass: number) => {
    const piece = previous.then(() => read(wantedPass));
    previous = piece;
    return piece;
  });
  return { next, canReplay: source.canReplay, options: source.options };
}
