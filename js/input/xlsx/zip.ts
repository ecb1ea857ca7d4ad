// The files in a zip archive, found through its directory and inflated as they are read. The zip
// libraries that stream from a Blob bring workers and computed imports, which bundlers warn of.

import CRC32 from 'crc-32';
import { Inflate } from 'fflate';

import type { WasmboostError } from '../../common/errors.js';
import { fetchFailed } from '../files.js';
import { inSteps } from '../stoppable.js';
import { invalidData } from '../tables.js';

export interface ZipEntry {
  /** Once inflated. */
  size: number;
  /** The bytes, in short steps. Their checksum is checked at the end. */
  read(signal?: AbortSignal): AsyncGenerator<Uint8Array>;
}

// Signatures, lengths and offsets are those of PKWARE's APPNOTE.TXT, section 4.3.
const END = 0x06054b50;
const END_BYTES = 22;
const MAX_COMMENT_BYTES = 0xffff;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_LOCATOR_BYTES = 20;
const ZIP64_END_BYTES = 56;
const ZIP64_FIELD = 1;
const SEE_ZIP64 = 0xffffffff;
const ENTRY_BYTES = 46;
const LOCAL_HEADER_BYTES = 30;
const STORED = 0;

const SLICE_BYTES = 1 << 20;

export function damaged(cause: string): WasmboostError {
  return invalidData(`The workbook is damaged: ${cause}. Open it and save it again.`);
}

/** The entries by name, in lower case: a workbook's own links ignore case. */
export async function openZip(file: Blob): Promise<Map<string, ZipEntry>> {
  try {
    return entriesOf(file, await readDirectory(file));
  } catch (thrown) {
    throw thrown instanceof RangeError ? damaged('its directory is cut short') : thrown;
  }
}

async function readDirectory(file: Blob): Promise<DataView> {
  const length = Math.min(file.size, ZIP64_LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES);
  const tail = await viewOf(file, file.size - length, length);
  let end = length - END_BYTES;
  while (tail.getUint32(end, true) !== END) end--;
  const locator = end - ZIP64_LOCATOR_BYTES;
  if (locator < 0 || tail.getUint32(locator, true) !== ZIP64_LOCATOR) {
    return viewOf(file, tail.getUint32(end + 16, true), tail.getUint32(end + 12, true));
  }
  const record = await viewOf(file, uint64(tail, locator + 8), ZIP64_END_BYTES);
  return viewOf(file, uint64(record, 48), uint64(record, 40));
}

function entriesOf(file: Blob, directory: DataView): Map<string, ZipEntry> {
  const entries = new Map<string, ZipEntry>();
  const uint16 = (at: number) => directory.getUint16(at, true);
  for (let at = 0; at < directory.byteLength;) {
    const nameBytes = new Uint8Array(directory.buffer, at + ENTRY_BYTES, uint16(at + 28));
    const name = new TextDecoder().decode(nameBytes).replaceAll('\\', '/');
    let field = at + ENTRY_BYTES + nameBytes.length;
    const fieldsEnd = field + uint16(at + 30);
    while (field < fieldsEnd && uint16(field) !== ZIP64_FIELD) field += 4 + uint16(field + 2);
    // Those of the three that do not fit are in the Zip64 field, in this order.
    let wide = 0;
    const [size, packedSize, offset] = [24, 20, 42].map((place) => {
      const value = directory.getUint32(at + place, true);
      return value === SEE_ZIP64 ? uint64(directory, field + 4 + 8 * wide++) : value;
    }) as [number, number, number];
    const isStored = uint16(at + 10) === STORED;
    const checksum = directory.getInt32(at + 16, true);
    async function* read(signal?: AbortSignal): AsyncGenerator<Uint8Array> {
      const packed = inSteps(packedBytes(file, offset, packedSize), signal);
      let sum = 0;
      for await (const chunk of isStored ? packed : inSteps(inflate(packed), signal)) {
        sum = CRC32.buf(chunk, sum);
        yield chunk;
      }
      if (sum !== checksum) throw damaged(`${name} does not match its checksum`);
    }
    entries.set(name.toLowerCase(), { size, read });
    at = fieldsEnd + uint16(at + 32);
  }
  return entries;
}

async function* packedBytes(file: Blob, offset: number, size: number): AsyncGenerator<Uint8Array> {
  if (offset + LOCAL_HEADER_BYTES + size > file.size) throw damaged('it is cut short');
  const header = await viewOf(file, offset, LOCAL_HEADER_BYTES);
  const start =
    offset + LOCAL_HEADER_BYTES + header.getUint16(26, true) + header.getUint16(28, true);
  for (let done = 0; done < size; done += SLICE_BYTES) {
    const { buffer } = await viewOf(file, start + done, Math.min(SLICE_BYTES, size - done));
    yield new Uint8Array(buffer);
  }
}

async function* inflate(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const stream = new Inflate((chunk) => ready.push(chunk));
  for await (const chunk of chunks) {
    try {
      stream.push(chunk);
    } catch {
      throw damaged('a part of it cannot be unpacked');
    }
    yield* ready.splice(0);
  }
}

export async function viewOf(file: Blob, start: number, length: number): Promise<DataView> {
  try {
    const from = Math.min(start, file.size);
    return new DataView(await file.slice(from, Math.min(from + length, file.size)).arrayBuffer());
  } catch (thrown) {
    throw fetchFailed(file, thrown);
  }
}

function uint64(view: DataView, at: number): number {
  return Number(view.getBigUint64(at, true));
}
