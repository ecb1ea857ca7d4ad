// A file, however it is given, as raw bytes. The worker unpacks and decodes them.

import { WasmboostError } from '../common/errors.js';
import { isArrayBuffer } from '../common/kinds.js';
import { invalidOption, show } from '../common/options.js';
import { bodyOf, bytesOf, fetchFailed, localFile } from './files.js';
import { isStream, readThrough } from './iterate.js';
import type { Puller, Stream } from './iterate.js';
import type { Piece } from './pieces.js';
import { invalidData } from './tables.js';

/** What {@link csv} reads: text, bytes, a file, an address, a response, or a stream of either. */
export type CsvInput =
  | string
  | ArrayBuffer
  | ArrayBufferView
  | Blob
  | URL
  | Response
  | ReadableStream<Uint8Array | string>
  | AsyncIterable<Uint8Array | string>
  | Iterable<Uint8Array | string>;

/** Gives a file's text afresh for each pass. */
export type TextOpener = () => Stream<string> | Promise<Stream<string>>;

/** What reading has shown of the encoding. Mirrors `CsvOptions` in src/table/csv/options.rs. */
interface Coding {
  encoding?: 'utf-8';
  charset?: string;
}

/** Several chunks for each thread of the parser. */
const PIECE_BYTES = 1 << 21;
/** A piece is sent once it has taken this long, however short it is. */
const PIECE_MS = 12;

/** Checks the input of `caller`, and returns whether it can be read twice. */
export function canReread(input: unknown, caller: string): boolean {
  const isWhole = input instanceof Blob || input instanceof URL || isArrayBuffer(input);
  if (isWhole || typeof input === 'string' || ArrayBuffer.isView(input)) return true;
  if (input instanceof Response || isStream(input)) return false;
  const wanted = 'text, bytes, a Blob, URL, Response or stream';
  throw invalidOption(`The input of ${caller}`, wanted, input);
}

/** Text becomes UTF-8. A chunk is valid until the next is asked for. */
export function byteChunks(input: CsvInput): AsyncIterator<Uint8Array> {
  return readThrough(
    () => chunksOf(input, {}),
    (chunks) => asBytes(chunks, input, {}),
  );
}

/** The messages of one pass over a CSV file. */
export function filePieces(input: CsvInput | TextOpener, dialect: object): AsyncIterator<Piece> {
  const coding: Coding = {};
  async function* pieces(chunks: Puller<unknown>): AsyncGenerator<Piece> {
    let isFirst = true;
    for await (const bytes of gather(asBytes(chunks, input, coding))) {
      if (isFirst) yield { message: { file: { ...dialect, ...coding } }, transfer: [] };
      isFirst = false;
      yield { message: { bytes }, transfer: [bytes.buffer] };
    }
  }
  return readThrough(() => chunksOf(input, coding), pieces);
}

/** The length of a file that is at hand and not compressed. */
export async function plainLength(input: unknown): Promise<number | undefined> {
  if (typeof input === 'string') return input.length;
  if (isArrayBuffer(input) || ArrayBuffer.isView(input)) {
    return isGzip(bytesOf(input)) ? undefined : input.byteLength;
  }
  try {
    const file = input instanceof URL ? await localFile(input) : input;
    if (!(file instanceof Blob)) return undefined;
    return isGzip(bytesOf(await file.slice(0, 2).arrayBuffer())) ? undefined : file.size;
  } catch (thrown) {
    throw fetchFailed(input, thrown);
  }
}

function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

async function chunksOf(input: CsvInput | TextOpener, coding: Coding): Promise<Stream<unknown>> {
  const file = input instanceof URL ? ((await localFile(input)) ?? (await fetch(input))) : input;
  if (file instanceof Response) {
    const [, charset] = /charset="?([^\s;"]+)/i.exec(file.headers.get('content-type') ?? '') ?? [];
    if (charset) coding.charset = charset;
    return bodyOf(file);
  }
  if (file instanceof Blob) return slicesOf(file);
  if (isArrayBuffer(file)) return [bytesOf(file)];
  if (typeof file === 'function') return file();
  return typeof file === 'string' || ArrayBuffer.isView(file) ? [file] : file;
}

/** A blob's own stream comes in chunks that are too small to be quick. */
async function* slicesOf(file: Blob): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < file.size; start += PIECE_BYTES) {
    yield bytesOf(await file.slice(start, start + PIECE_BYTES).arrayBuffer());
  }
}

/** Never more than a piece at a time. */
async function* asBytes(
  chunks: Puller<unknown>,
  input: unknown,
  coding: Coding,
): AsyncGenerator<Uint8Array> {
  const isFile = input instanceof URL || input instanceof Response || input instanceof Blob;
  /** The first half of a surrogate pair that a chunk of text ended in. */
  let half = '';
  for (;;) {
    const { done, value } = await chunks.next().catch((thrown: unknown) => {
      const isForeign = thrown instanceof WasmboostError && thrown.code === 'CALLBACK_FAILED';
      throw isFile && isForeign ? fetchFailed(input, thrown.cause) : thrown;
    });
    if (done) return;
    if (typeof value === 'string') {
      coding.encoding = 'utf-8';
      for (let start = 0; start < value.length; start += PIECE_BYTES / 2) {
        const text = half + value.slice(start, start + PIECE_BYTES / 2);
        half = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
        yield new TextEncoder().encode(half ? text.slice(0, -1) : text);
      }
    } else if (ArrayBuffer.isView(value)) {
      for (let start = 0; start < value.byteLength; start += PIECE_BYTES) {
        yield bytesOf(value).subarray(start, start + PIECE_BYTES);
      }
    } else {
      throw invalidData(`A file's stream must yield bytes or text, not ${show(value)}.`);
    }
  }
}

/** Joins chunks into pieces, each in a buffer of its own. The last may be empty. */
async function* gather(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  let held: Uint8Array[] = [];
  let [length, started] = [0, performance.now()];
  for await (const chunk of chunks) {
    length += chunk.length;
    if (length < PIECE_BYTES && performance.now() - started < PIECE_MS) {
      // A stream may fill the same buffer again.
      held.push(new Uint8Array(chunk));
    } else {
      yield concat([...held, chunk], length);
      [held, length, started] = [[], 0, performance.now()];
    }
  }
  yield concat(held, length);
}

function concat(chunks: readonly Uint8Array[], length: number): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
