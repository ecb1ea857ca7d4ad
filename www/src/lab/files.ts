// Opens the visitor's files with wasmboost's readers.
import { csv, json, jsonl } from 'wasmboost';
import type { Columns } from 'wasmboost';
import { xlsx } from 'wasmboost/xlsx';
import type { HeaderOptions, Layout } from '../types';
import { Refusal } from './failure';
import { describe } from './header';
import type { HeaderHint } from './header';
import type { Input, ReadOptions } from './tables';

const SNIFFED_BYTES = 2 ** 18;
const LINE_FEED = 10;

export async function openFile(file: File, hint: HeaderHint = {}): Promise<Input> {
  if (file.size === 0) throw new Refusal('This file is empty.\nChoose a file with rows in it.');
  const start = await readStart(file);
  const format = sniff(file.name, start);
  const fileName = file.name;
  if (format === 'parquet')
    return { fileName, layout: { format }, tables: () => readParquet(file) };
  if (format === 'json' || format === 'jsonl') {
    const read = { json, jsonl }[format];
    return { fileName, layout: { format }, tables: (options) => read(counted(file, options)) };
  }
  const found = await (format === 'xlsx'
    ? describe(format, (options) => xlsx(file, options), hint)
    : describeCsv(file, start, hint));
  const tables = (options: ReadOptions = {}) => {
    const asText = [...(options.verbatim ?? []), ...(found.layout.times ?? [])];
    const types = asText.map((name) => [name, 'category'] as const);
    const settings = { ...found.layout.options, types: Object.fromEntries(types) };
    return format === 'xlsx' ? xlsx(file, settings) : csv(counted(file, options), settings);
  };
  return { fileName, ...found, tables };
}

/** The first lines of a large file will do, unless they end inside a cell. */
async function describeCsv(file: File, start: Uint8Array, hint: HeaderHint) {
  const from = (input: Blob | Uint8Array) =>
    describe('csv', (options?: HeaderOptions) => csv(input, options), hint);
  const end = start.lastIndexOf(LINE_FEED) + 1;
  if (start.length < SNIFFED_BYTES || end === 0) return from(file);
  // In UTF-16 a line feed has a second byte.
  return from(start.subarray(0, start[end] === 0 ? end + 1 : end)).catch(() => from(file));
}

/** Goes by the content, since names often lie. */
function sniff(name: string, bytes: Uint8Array): Layout['format'] {
  const start = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  if (start.startsWith('PAR1')) return 'parquet';
  if (start.startsWith('PK\x03\x04') || start.startsWith('\xd0\xcf\x11\xe0')) return 'xlsx';
  const text = start.replace('\xef\xbb\xbf', '').trimStart();
  if (/\.(jsonl|ndjson)(\.gz)?$/i.test(name) || /^\{.*\}\s*\n\{/.test(text)) return 'jsonl';
  return /\.json(\.gz)?$/i.test(name) || /^(\[\s*[[{\]]|\{\s*")/.test(text) ? 'json' : 'csv';
}

/** A gzipped file is looked into. If that fails, wasmboost says why when it reads the file. */
async function readStart(file: File): Promise<Uint8Array> {
  const start = file.slice(0, SNIFFED_BYTES);
  const bytes = new Uint8Array(await start.arrayBuffer());
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  const reader = file.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  let unzipped = new Blob();
  try {
    while (unzipped.size < SNIFFED_BYTES) {
      const { value } = await reader.read();
      if (!value) break;
      unzipped = new Blob([unzipped, value]);
    }
    return new Uint8Array(await unzipped.slice(0, SNIFFED_BYTES).arrayBuffer());
  } catch {
    return bytes;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

function counted(file: File, { onFraction }: ReadOptions = {}): ReadableStream<Uint8Array> {
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      onFraction?.(bytes / file.size);
      controller.enqueue(chunk);
    },
  });
  return file.stream().pipeThrough(counter);
}

async function* readParquet(file: File): AsyncIterable<Columns> {
  yield* (await import('wasmboost/parquet')).parquet(file);
}
