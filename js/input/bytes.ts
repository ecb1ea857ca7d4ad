// Everything that `csv()` accepts, as pieces of UTF-8.

import { WasmboostError } from '../common/errors.js';
import { show } from '../common/options.js';
import { concat, gunzip, HEAD_BYTES, isGzip, Transcoder } from './decode.js';
import { bodyOf, bytesOf, fetchFailed, localFile } from './files.js';
import { readThrough } from './iterate.js';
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

/** Several chunks for each thread of the parser. */
const PIECE_BYTES = 1 << 21;
/** A piece is sent once it has taken this long, however short it is. */
const PIECE_MS = 12;

type Pull = () => Promise<Uint8Array | undefined>;

export function bytePieces(input: CsvInput, encoding: string | undefined): AsyncIterator<Piece> {
  return readThrough(
    () => chunksOf(input),
    (chunks) => piecesOf(bytePuller(chunks, input), encoding, input instanceof Blob),
  );
}

/** The length of a file that is at hand and not compressed. */
export async function plainLength(input: CsvInput): Promise<number | undefined> {
  if (typeof input === 'string') return input.length;
  if (input instanceof ArrayBuffer || ArrayBuffer.isView(input)) {
    const bytes = bytesOf(input);
    return isGzip(bytes) ? undefined : bytes.length;
  }
  try {
    const file = input instanceof URL ? await localFile(input) : input;
    if (!(file instanceof Blob)) return undefined;
    return isGzip(new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer()))
      ? undefined
      : file.size;
  } catch (thrown) {
    throw fetchFailed(input, thrown);
  }
}

async function chunksOf(input: CsvInput): Promise<Stream<unknown>> {
  if (input instanceof URL) return (await localFile(input))?.stream() ?? bodyOf(await fetch(input));
  if (input instanceof Response) return bodyOf(input);
  if (input instanceof Blob) return slicesOf(input);
  if (input instanceof ArrayBuffer) return [new Uint8Array(input)];
  return typeof input === 'string' || ArrayBuffer.isView(input) ? [input] : input;
}

/** Each slice is a whole piece in a buffer of its own, which need not be copied again. */
async function* slicesOf(file: Blob): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < file.size; start += PIECE_BYTES) {
    yield new Uint8Array(await file.slice(start, start + PIECE_BYTES).arrayBuffer());
  }
}

/** Hands out bytes, never more than a piece at a time. */
function bytePuller(chunks: Puller<unknown>, input: CsvInput): Pull {
  const isFile = input instanceof URL || input instanceof Response || input instanceof Blob;
  let rest: string | Uint8Array = '';
  /** The first half of a surrogate pair that a chunk of text ended in. */
  let half = '';
  return async () => {
    if (rest.length === 0) {
      const { done, value } = await chunks.next().catch((thrown: unknown) => {
        const isForeign = thrown instanceof WasmboostError && thrown.code === 'CALLBACK_FAILED';
        throw isFile && isForeign ? fetchFailed(input, thrown.cause) : thrown;
      });
      if (done) return undefined;
      rest = checkChunk(value);
    }
    if (typeof rest !== 'string') {
      const bytes = rest.subarray(0, PIECE_BYTES);
      rest = rest.subarray(PIECE_BYTES);
      return bytes;
    }
    const text = half + rest.slice(0, PIECE_BYTES / 2);
    rest = rest.slice(PIECE_BYTES / 2);
    half = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    return new TextEncoder().encode(half ? text.slice(0, -1) : text);
  };
}

function checkChunk(chunk: unknown): string | Uint8Array {
  if (typeof chunk === 'string') return chunk;
  if (ArrayBuffer.isView(chunk)) return bytesOf(chunk);
  throw invalidData(`A CSV stream must yield bytes or text, not ${show(chunk)}.`);
}

async function* piecesOf(
  pull: Pull,
  encoding: string | undefined,
  isSliced: boolean,
): AsyncGenerator<Piece> {
  let run = await readRun(pull, HEAD_BYTES);
  if (isGzip(run.bytes)) {
    [pull, isSliced] = [gunzip(run.bytes, pull), false];
    run = await readRun(pull, HEAD_BYTES);
  }
  const transcoder = new Transcoder(run.bytes, encoding);
  for (;;) {
    const bytes = transcoder.convert(run.bytes, run.isLast);
    yield { message: { bytes }, transfer: [bytes.buffer as ArrayBuffer] };
    if (run.isLast) return;
    run = await (isSliced ? takeSlice(pull) : readRun(pull, 0));
  }
}

async function takeSlice(pull: Pull) {
  const slice = (await pull()) as Uint8Array<ArrayBuffer> | undefined;
  return { bytes: slice ?? new Uint8Array(), isLast: !slice };
}

/** A piece's worth of bytes in a new buffer; at least `least` unless the input ends. */
async function readRun(pull: Pull, least: number) {
  const started = performance.now();
  const chunks: Uint8Array[] = [];
  let length = 0;
  let chunk: Uint8Array | undefined;
  while ((chunk = await pull())) {
    length += chunk.length;
    const isLate = length >= least && performance.now() - started >= PIECE_MS;
    if (length >= PIECE_BYTES || isLate)
      return { bytes: concat([...chunks, chunk]), isLast: false };
    // A stream may fill the same buffer again.
    chunks.push(new Uint8Array(chunk));
  }
  return { bytes: concat(chunks), isLast: true };
}
