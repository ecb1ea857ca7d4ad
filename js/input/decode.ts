// A file's bytes to UTF-8, by the platform's decompressor and decoders.

import { messageOf, WasmboostError } from '../common/errors.js';
import { invalidData } from './tables.js';

/** Enough to tell every kind of file below. */
export const HEAD_BYTES = 4;

const OTHER_FILES: [start: string, what: string][] = [
  ['PK\x03\x04', 'a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV'],
  ['\xd0\xcf\x11\xe0', 'an Excel workbook. Save the sheet as CSV'],
  ['PAR1', "a Parquet file. Read it with parquet() from 'wasmboost/parquet'"],
];

function startsWith(head: Uint8Array, start: string): boolean {
  return [...start].every((char, index) => head[index] === char.charCodeAt(0));
}

export function isGzip(head: Uint8Array): boolean {
  return startsWith(head, '\x1f\x8b');
}

export function gunzip(
  head: Uint8Array,
  more: () => Promise<Uint8Array | undefined>,
): () => Promise<Uint8Array | undefined> {
  const compressed = new ReadableStream<BufferSource>({
    start: (controller) => controller.enqueue(head.slice()),
    async pull(controller) {
      const chunk = await more();
      if (chunk) controller.enqueue(new Uint8Array(chunk));
      else controller.close();
    },
  });
  const reader = compressed.pipeThrough(new DecompressionStream('gzip')).getReader();
  return async () => {
    try {
      return (await reader.read()).value;
    } catch (thrown) {
      if (thrown instanceof WasmboostError) throw thrown;
      throw invalidData(`The gzip file is damaged or cut short. ${messageOf(thrown)}`);
    }
  };
}

/**
 * Turns chunks into UTF-8. With no `encoding` given and no sign of UTF-16, the first character
 * beyond ASCII decides: UTF-8 if it is valid as that, or else Windows-1252.
 */
export class Transcoder {
  private decoder: TextDecoder;
  private undecided: boolean;
  /** While undecided, the start of a character that the last chunk ended in. */
  private held: Uint8Array = new Uint8Array();

  constructor(head: Uint8Array, encoding: string | undefined) {
    const other = OTHER_FILES.find(([start]) => startsWith(head, start));
    if (other) throw invalidData(`This is not CSV but ${other[1]}.`);
    const known = encoding ?? utf16Kind(head);
    this.undecided = known === undefined;
    this.decoder = new TextDecoder(known, { fatal: true });
  }

  /** The result may be `chunk` itself. */
  convert(chunk: Uint8Array<ArrayBuffer>, isLast: boolean): Uint8Array {
    const bytes = this.undecided ? this.decide(chunk, isLast) : chunk;
    if (this.undecided) return bytes;
    try {
      const text = this.decoder.decode(bytes, { stream: !isLast });
      return this.decoder.encoding === 'utf-8' ? bytes : new TextEncoder().encode(text);
    } catch {
      throw invalidData(
        `The file is not valid ${this.decoder.encoding} throughout. ` +
          "If it has another encoding, name it: csv(input, { encoding: 'windows-1252' }).",
      );
    }
  }

  /** Returns the bytes that can go on now. */
  private decide(chunk: Uint8Array<ArrayBuffer>, isLast: boolean): Uint8Array {
    const bytes = this.held.length > 0 ? concat([this.held, chunk]) : chunk;
    this.held = new Uint8Array();
    const first = firstBeyondAscii(bytes);
    if (first < 0) return bytes;
    const character = bytes.subarray(first, first + LONGEST_CHARACTER);
    if (character.length < LONGEST_CHARACTER && !isLast) {
      this.held = character.slice();
      return bytes.subarray(0, first);
    }
    const isUtf8 = !new TextDecoder().decode(character).startsWith('\ufffd');
    if (!isUtf8 && !startsWith(character, '\xef\xbf\xbd')) {
      this.decoder = new TextDecoder('windows-1252');
    }
    this.undecided = false;
    return bytes;
  }
}

const LONGEST_CHARACTER = 4;

/** By its byte-order mark, or by the zero bytes that ASCII characters have in it. */
function utf16Kind(head: Uint8Array): string | undefined {
  if (startsWith(head, '\xff\xfe') || (head[1] === 0 && head[3] === 0)) return 'utf-16le';
  if (startsWith(head, '\xfe\xff') || (head[0] === 0 && head[2] === 0)) return 'utf-16be';
  return undefined;
}

/** `bytes` must start on a 4-byte boundary, as it is searched a word at a time. */
function firstBeyondAscii(bytes: Uint8Array): number {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
  let word = 0;
  while (word < words.length && ((words[word] as number) & 0x80808080) === 0) word++;
  const rest = bytes.subarray(4 * word).findIndex((byte) => byte > 0x7f);
  return rest < 0 ? -1 : 4 * word + rest;
}

/** A copy in a buffer of its own. */
export function concat(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
