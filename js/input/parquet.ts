import { parquetMetadataAsync, parquetScan, parquetSchema } from 'hyparquet';
import type { AsyncBuffer, FileMetaData } from 'hyparquet';

import { messageOf, WasmboostError } from '../common/errors.js';
import { invalidOption } from '../common/options.js';
import { bodyOf, bytesOf, fetchFailed, localFile } from './files.js';
import type { FileSource } from './source.js';
import type { Columns } from './tables.js';
import { wantedOrAll } from './views.js';
import type { ColumnFilter } from './views.js';

/** What {@link parquet} reads: bytes, a file, an address or a response. */
export type ParquetInput = ArrayBuffer | ArrayBufferView | Blob | URL | Response;

/** A Parquet file as a source. Iterate it for a table of columns for each row group. */
export type ParquetSource = FileSource;

/**
 * A Parquet file as a source, read one row group at a time. A URL or response is downloaded once.
 *
 * @example
 * const model = await train(parquet(file), { label: 'delay' });
 */
export function parquet(input: ParquetInput): ParquetSource {
  const isInput = [ArrayBuffer, Blob, URL, Response].some((kind) => input instanceof kind);
  if (!isInput && !ArrayBuffer.isView(input)) {
    throw invalidOption('The input of parquet()', 'bytes, a Blob, a URL or a Response', input);
  }
  let opened: Promise<OpenFile> | undefined;
  const openOnce = () =>
    (opened ??= openFile(input).catch((thrown: unknown) => {
      opened = undefined;
      throw thrown;
    }));
  async function* tables(wanted: ColumnFilter): AsyncGenerator<Columns> {
    try {
      yield* rowGroups(await openOnce(), wanted);
    } catch (thrown) {
      throw unreadable(thrown);
    }
  }
  async function rawBytes(wanted: ColumnFilter): Promise<number> {
    const { metadata, names } = await openOnce();
    const cells = Number(metadata.num_rows) * wantedOrAll(names, wanted).length;
    return cells * Float32Array.BYTES_PER_ELEMENT;
  }
  const iterate = () => tables(undefined);
  return {
    format: 'wasmboost.file',
    canReplay: true,
    tables,
    rawBytes,
    [Symbol.asyncIterator]: iterate,
  };
}

interface OpenFile {
  file: AsyncBuffer;
  metadata: FileMetaData;
  names: string[];
}

async function openFile(input: ParquetInput): Promise<OpenFile> {
  const file = await bufferOf(input).catch((thrown: unknown) => {
    throw fetchFailed(input, thrown);
  });
  try {
    const metadata = await parquetMetadataAsync(file);
    const names = parquetSchema(metadata).children.map(({ element }) => element.name);
    if (new Set(names).size < names.length) throw new Error('two columns share a name');
    return { file, metadata, names };
  } catch (thrown) {
    throw unreadable(thrown);
  }
}

function unreadable(cause: unknown): WasmboostError {
  if (cause instanceof WasmboostError) return cause;
  const message = `The Parquet file cannot be read: ${messageOf(cause)}`;
  return new WasmboostError('INVALID_DATA', message, { cause });
}

async function bufferOf(input: ParquetInput): Promise<AsyncBuffer> {
  if (input instanceof URL) return bufferOf((await localFile(input)) ?? (await fetch(input)));
  if (input instanceof Response) return bufferOf(await new Response(bodyOf(input)).blob());
  if (input instanceof Blob) {
    const slice = (start: number, end?: number) =>
      input
        .slice(start, end)
        .arrayBuffer()
        .catch((thrown: unknown) => Promise.reject(fetchFailed(input, thrown)));
    return { byteLength: input.size, slice };
  }
  const bytes = bytesOf(input);
  const slice = (start: number, end?: number) => new Uint8Array(bytes.subarray(start, end)).buffer;
  return { byteLength: bytes.length, slice };
}

async function* rowGroups(
  { file, metadata, names }: OpenFile,
  wanted: ColumnFilter,
): AsyncGenerator<Columns> {
  const columns = wantedOrAll(names, wanted);
  const { compressors } = needsCodecs(metadata) ? await import('./codecs.js') : {};
  const scan = await parquetScan({ file, metadata, columns, compressors });
  for (const range of scan.ranges) {
    const entries = [];
    for (const column of columns) {
      await nextTask();
      entries.push([column, await scan.readColumn({ column, ...range })]);
    }
    await nextTask();
    yield Object.fromEntries(entries) as Columns;
  }
}

function needsCodecs({ row_groups: groups }: FileMetaData): boolean {
  const codecs = groups.flatMap(({ columns }) => columns.map((chunk) => chunk.meta_data?.codec));
  return codecs.some((codec) => codec !== 'UNCOMPRESSED' && codec !== 'SNAPPY');
}

/** Gives the page a turn between two columns. A hidden tab would hold a timer back. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
