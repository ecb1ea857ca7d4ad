import { WasmboostError } from '../common/errors.js';
import { isRecord, show } from '../common/options.js';
import { isArrowTable } from './arrow.js';
import type { CsvSource } from './csv.js';
import { isStream, readThrough } from './iterate.js';
import type { Puller, Stream } from './iterate.js';
import { roleColumns, workerOptions } from './options.js';
import type { ReadOptions } from './options.js';
import type { Purpose, WorkerOptions } from '../protocol/reading.js';
import { PieceMaker } from './pieces.js';
import type { Piece } from './pieces.js';
import { formatOf, invalidData, isArrayLike, ROW_VALUE_NAMES } from './tables.js';
import type { Columns, Table } from './tables.js';
import { addRowValues, viewOf } from './views.js';
import type { ColumnFilter, View } from './views.js';

/** Tables in batches, or single rows. */
export type Batches = Stream<Table | object>;

/** A file that is read as tables. Iterate it to preview them. */
export interface FileSource<Part extends Table = Columns> extends AsyncIterable<Part> {
  /** Tells this from other sources. */
  readonly format: 'wasmboost.file';
  /** @internal Whether `tables` can be called twice. */
  readonly canReplay: boolean;
  /** @internal Reads the file afresh. It may leave out the columns that nobody wants. */
  readonly tables: (wanted: ColumnFilter) => AsyncIterable<Table>;
  /** @internal About how many bytes the rows take as f32 values, if that is known. */
  readonly rawBytes: (wanted: ColumnFilter) => Promise<number | undefined>;
}

/**
 * Where rows come from: a table, batches that are read once, a function that returns the same
 * batches afresh each time, `csv()` or `parquet()`.
 */
export type Source =
  Table | Batches | (() => Batches | Promise<Batches>) | CsvSource | FileSource<Table>;

export interface OpenedSource {
  canReplay: boolean;
  /** About how many bytes the rows take as f32 values, where that is known and reading is slow. */
  rawBytes(): Promise<number | undefined>;
  /** For `JsRowSource::new`. */
  options: WorkerOptions;
  /** Starts a pass. `return()` closes the caller's iterator. */
  open(): AsyncIterator<Piece>;
}

/** Prepares to read a source, with options that `columnRules` has checked. Nothing is read yet. */
export function openSource(
  source: Source,
  given: ReadOptions = {},
  purpose: Purpose = 'learn',
): OpenedSource {
  const options = workerOptions(given, purpose);
  // A model may remember roles for columns that the options do not name.
  const wanted = purpose === 'continue' ? undefined : columnFilter(options);
  const rowValues = { ...given, ...(options.baseMargins.length > 0 && { baseMargin: undefined }) };
  refuseFile(source);
  if (isSingleTable(source)) {
    const view = viewOf(source, -1, wanted);
    addRowValues(view, rowValues);
    const rawBytes = () => Promise.resolve(tableBytes(view));
    return { canReplay: true, rawBytes, options, open: () => tablePieces(view, wanted) };
  }
  for (const name of ROW_VALUE_NAMES.filter((each) => isArrayLike(rowValues[each]))) {
    throw new WasmboostError(
      'INVALID_OPTION',
      `${name} can be an array only for a single table. For batches or a file, name a column.`,
    );
  }
  if (formatOf(source) === 'wasmboost.csv') {
    const { canReplay, rawBytes, dialect, pieces, types: own } = source as CsvSource;
    const types = Object.entries({ ...own, ...given.types });
    return { canReplay, rawBytes, options: { ...options, types, csv: dialect }, open: pieces };
  }
  const file = formatOf(source) === 'wasmboost.file' ? (source as FileSource) : undefined;
  const start = async (): Promise<Stream<unknown>> => {
    if (file) return file.tables(wanted);
    return typeof source === 'function' ? checkBatches(await source()) : (source as Batches);
  };
  const open = () => readThrough(start, (items) => streamPieces(items, wanted));
  const rawBytes = async () => file?.rawBytes(wanted);
  return { canReplay: file?.canReplay ?? typeof source === 'function', rawBytes, options, open };
}

/** A matrix is read again as quickly as a copy of it would be. */
function tableBytes(view: View): number | undefined {
  if (view.form === 'matrix') return undefined;
  const columns =
    view.form === 'records' ? Object.keys(view.records[0] ?? {}).length : view.columns;
  return view.rows * columns * Float32Array.BYTES_PER_ELEMENT;
}

/** Whether a source is one table in memory. */
export function isSingleTable(source: unknown): source is Table {
  if (Array.isArray(source) || (isRecord(source) && isArrowTable(source))) return true;
  return typeof source !== 'function' && !isStream(source);
}

function refuseFile(source: unknown): void {
  const isFile = [Blob, Response, URL, ArrayBuffer, Uint8Array].some(
    (kind) => source instanceof kind,
  );
  if (isFile || typeof source === 'string') {
    throw invalidData(
      'A file, URL or text is not a source by itself. Wrap it in csv() or parquet().',
    );
  }
  if (source instanceof Promise) throw invalidData('The source is a promise. Await it first.');
}

function checkBatches(batches: unknown): Stream<unknown> {
  if (isStream(batches) && !isArrowTable(batches)) return batches;
  if (isRecord(batches)) return [batches];
  throw invalidData(`The source function must return batches, not ${show(batches)}.`);
}

/** With `features`, only the named columns are read. */
function columnFilter(options: WorkerOptions): ColumnFilter {
  const { features, ignore, types } = options;
  if (!features) return undefined;
  const typed = types.map(([name]) => name);
  return new Set([...features, ...ignore, ...typed, ...roleColumns(options)]);
}

async function* tablePieces(view: View, wanted: ColumnFilter): AsyncGenerator<Piece> {
  const maker = new PieceMaker(wanted);
  yield* maker.add(view);
  yield* maker.flush();
}

async function* streamPieces(items: Puller<unknown>, wanted: ColumnFilter): AsyncGenerator<Piece> {
  const maker = new PieceMaker(wanted);
  for (let batch = 0; ; batch++) {
    const { done, value } = await items.next();
    if (done) break;
    if (value instanceof Uint8Array) {
      throw invalidData('The source yields bytes, not rows. Wrap it in csv().');
    }
    const view = viewOf(isRowArray(value) ? [value] : value, batch, wanted);
    // Unlike `yield*`, this loop awaits nothing for the many rows that fill no piece.
    for (const piece of maker.add(view)) yield piece;
  }
  yield* maker.flush();
}

/** An array of cells is one row; an array of objects or arrays is a table. */
function isRowArray(item: unknown): boolean {
  if (!isArrayLike(item) || item.length === 0) return false;
  return typeof item[0] !== 'object' || item[0] === null || item[0] instanceof Date;
}
