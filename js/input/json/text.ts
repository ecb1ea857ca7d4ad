import { Gunzip } from 'fflate';

import type { CsvInput } from '../bytes.js';
import { bytesUntil, inSteps } from '../stoppable.js';
import { invalidData } from '../tables.js';

type Chunks = AsyncIterable<Uint8Array>;

/** The text of a file, plain or gzipped, in short chunks. */
export async function* textOf(input: CsvInput, signal?: AbortSignal): AsyncGenerator<string> {
  const [start, raw] = await peek(inSteps(bytesUntil(input, signal), signal));
  const [mark, bytes] =
    start === '31,139' ? await peek(inSteps(gunzip(raw), signal)) : [start, raw];
  // JSON is UTF-8, but Windows PowerShell writes UTF-16 with a byte-order mark.
  const decoder = new TextDecoder(mark === '255,254' ? 'utf-16' : 'utf-8', { fatal: true });
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw invalidData('This is not JSON: the file is not UTF-8 text. Save it as UTF-8.');
    }
  };
  for await (const chunk of bytes) yield decode(chunk);
  yield decode();
}

/** The first two bytes, as in "31,139", and all the chunks. */
async function peek(chunks: AsyncGenerator<Uint8Array>): Promise<[string, Chunks]> {
  let head: number[] = [];
  while (head.length < 2) {
    const chunk = await chunks.next();
    if (chunk.done) break;
    head = [...head, ...chunk.value];
  }
  async function* all(): AsyncGenerator<Uint8Array> {
    try {
      yield Uint8Array.from(head);
      yield* chunks;
    } finally {
      await chunks.return(undefined);
    }
  }
  return [head.slice(0, 2).join(), all()];
}

/** Browsers' own `DecompressionStream` refuses a file of several members, as joined logs are. */
async function* gunzip(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const stream = new Gunzip((chunk) => ready.push(chunk));
  const push = (chunk: Uint8Array, isLast: boolean): Uint8Array[] => {
    try {
      stream.push(chunk, isLast);
    } catch {
      throw invalidData('The gzip file is damaged or cut short.');
    }
    return ready.splice(0);
  };
  // A stream may fill the same buffer again.
  for await (const chunk of chunks) yield* push(new Uint8Array(chunk), false);
  yield* push(new Uint8Array(), true);
}
