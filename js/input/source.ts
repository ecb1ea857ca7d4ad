import { describeForeign } from '../common/copies.js';
import { WasmboostError } from '../common/errors.js';
import { isArrayBuffer, isBytes, isDate, isPromise } from '../common/kinds.js';
import { isRecord, show } from '../common/options.js';
import { isArrowTable } from './arrow.js';
import type { Spell } from './batch.js';
import type { CsvSource } from './csv.js';
import { chain, isStream, readThrough } from './iterate.js';
import type { Puller, Stream } from './iterate.js';
import type { NamedKeys } from './misspelt.js';
import { spellNested } from './nested.js';
import { roleColumns, workerOptions } from './options.js';
import type { ReadOptions } from './options.js';
import type { Purpose, WorkerOptions } from '../protocol/reading.js';
import { PieceMaker } from './pieces.js';
import type { Piece } from './pieces.js';
import { invalidData, isArrayLike, isFile, readingRows, ROW_VALUE_NAMES } from './tables.js';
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
  /** @internal In place of `tables`, from a reader that packs its rows on another thread. */
  readonly pieces?: (wanted: ColumnFilter, spellsNested: boolean) => AsyncIterator<Piece>;
  /** @internal About how many bytes the rows take as f32 values, if that is known. */
  readonly rawBytes: (wanted: ColumnFilter, signal?: AbortSignal) => Promise<number | undefined>;
}

/** What `csv()`, `parquet()` and the other readers of files return. */
type AnyFile = CsvSource | FileSource<Table>;

/**
 * Where rows come from: a table, batches that are read once, a function that returns the same
 * batches afresh each time, a file such as `csv()` or `parquet()`, or an array of files.
 */
export type Source =
  Table | Batches | (() => Batches | Promise<Batches>) | AnyFile | readonly AnyFile[];

export interface OpenedSource {
  canReplay: boolean;
  /** About how many bytes the rows take as f32 values, where that is known and reading is slow. */
  rawBytes(signal?: AbortSignal): Promise<number | undefined>;
  options: WorkerOptions;
  /** Starts a pass. `return()` closes the caller's iterator. */
  open(): AsyncIterator<Piece>;
}

/** What the options ask of the columns. */
interface Request {
  options: WorkerOptions;
  wanted: ColumnFilter;
  named: NamedKeys;
  spell?: Spell;
}

/** Prepares to read a source, with options that `columnRules` has checked. Nothing is read yet. */
export function openSource(
  source: Source,
  given: ReadOptions = {},
  purpose: Purpose = 'learn',
): OpenedSource {
  const request = requestOf(workerOptions(given, purpose));
  if (given.spellsNested) request.spell = spellNested;
  const { options } = request;
  const rowValues = { ...given, ...(options.baseMargins.length > 0 && { baseMargin: undefined }) };
  readingRows(() => refuseUnwrapped(source));
  if (isSingleTable(source)) {
    const view = viewOf(source, -1, request.wanted);
    addRowValues(view, rowValues);
    const rawBytes = () => Promise.resolve(readingRows(() => tableBytes(view)));
    return { canReplay: true, rawBytes, options, open: () => tablePieces(view, request) };
  }
  for (const name of ROW_VALUE_NAMES.filter((each) => isArrayLike(rowValues[each]))) {
    throw new WasmboostError(
      'INVALID_OPTION',
      `${name} can be an array only for a single table. For batches or a file, name a column.`,
    );
  }
  if (Array.isArray(source)) return openFiles(source, request);
  if (isFile(source)) return openFile(source as AnyFile, request);
  const start = async (): Promise<Stream<unknown>> =>
    typeof source === 'function' ? checkBatches(await source()) : (source as Batches);
  const open = () => readThrough(start, (items) => streamPieces(items, request));
  const rawBytes = () => Promise.resolve(undefined);
  return { canReplay: typeof source === 'function', rawBytes, options, open };
}

function openFile(file: AnyFile, request: Request): OpenedSource {
  const { options, wanted } = request;
  const { canReplay } = file;
  if (file.format === 'wasmboost.csv') {
    const { rawBytes, pieces } = file;
    const types = Object.entries({ ...file.types, ...Object.fromEntries(options.types) });
    return { canReplay, rawBytes, options: { ...options, types }, open: pieces };
  }
  const open = () =>
    file.pieces?.(wanted, request.spell !== undefined) ??
    readThrough(
      () => file.tables(wanted),
      (items) => streamPieces(items, request),
    );
  return { canReplay, rawBytes: (signal) => file.rawBytes(wanted, signal), options, open };
}

function openFiles(items: readonly unknown[], request: Request): OpenedSource {
  const stray = readingRows(() => items.findIndex((item) => !isFile(item)));
  if (stray >= 0) {
    throw invalidData(
      `Item 0 is a file, but item ${stray} is ${show(items[stray])}. An array holds files or rows, not both.`,
    );
  }
  const files = items as readonly AnyFile[];
  // The first file settles what the columns are.
  const parts = files.map((file, index) =>
    numbered(openFile(file, index ? { ...request, named: [] } : request), index + 1),
  );
  const types = [...new Map(parts.flatMap(({ options }) => options.types))];
  const rawBytes = async (signal?: AbortSignal) => {
    let sum = 0;
    for (const part of parts) {
      const bytes = signal?.aborted ? undefined : await part.rawBytes(signal);
      if (bytes === undefined) return undefined;
      sum += bytes;
    }
    return sum;
  };
  const openers = parts.flatMap((part, index) => [
    // A CSV file announces itself, with its dialect.
    ...(files[index]?.format === 'wasmboost.csv' ? [] : [startOfFile]),
    () => part.open(),
  ]);
  const canReplay = parts.every((part) => part.canReplay);
  return {
    canReplay,
    rawBytes,
    options: { ...request.options, types },
    open: () => chain(openers),
  };
}

/** Says which file an error is about, as Rust does for its own. */
function numbered(file: OpenedSource, number: number): OpenedSource {
  const rethrow = (error: unknown): never => {
    if (!(error instanceof WasmboostError)) throw error;
    throw new WasmboostError(error.code, `File ${number}: ${error.message}`, error);
  };
  const open = (): AsyncIterator<Piece> => {
    const pieces = file.open();
    return { next: () => pieces.next().catch(rethrow), return: pieces.return?.bind(pieces) };
  };
  return { ...file, open, rawBytes: (signal) => file.rawBytes(signal).catch(rethrow) };
}

function startOfFile(): AsyncIterator<Piece> {
  const pieces = [{ message: { file: null }, transfer: [] }].values();
  return { next: () => Promise.resolve(pieces.next()) };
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
  return readingRows(() => {
    if (Array.isArray(source)) return !isFile(source[0]);
    if (isRecord(source) && isArrowTable(source)) return true;
    return typeof source !== 'function' && !isStream(source);
  });
}

function refuseUnwrapped(source: unknown): void {
  const first: unknown = Array.isArray(source) ? source[0] : source;
  // In an array, bytes are a row.
  const isContent = isArrayBuffer(source) || isBytes(source);
  const isPlace = [Blob, Response, URL].some((kind) => first instanceof kind);
  if (isContent || isPlace || typeof source === 'string') {
    throw invalidData(
      'A file, URL or text is not a source by itself. Wrap it in csv() or parquet().',
    );
  }
  if (isPromise(source)) throw invalidData('The source is a promise. Await it first.');
  const foreign = describeForeign(source);
  if (foreign) throw invalidData(`The source is ${foreign}.`);
}

function checkBatches(batches: unknown): Stream<unknown> {
  if (isStream(batches) && !isArrowTable(batches)) return batches;
  if (isRecord(batches)) return [batches];
  throw invalidData(`The source function must return batches, not ${show(batches)}.`);
}

function requestOf(options: WorkerOptions): Request {
  const { purpose, features, ignore, types, markers } = options;
  const named: NamedKeys = [
    ...ignore.map((name) => [name, 'ignore'] as const),
    ...types.map(([name]) => [name, 'types'] as const),
    ...markers.byColumn.map(([name]) => [name, 'missing'] as const),
  ];
  // A model may remember roles for columns that the options do not name.
  const needsAll = !features || purpose === 'continue' || purpose === 'inspect' || options.keepsAll;
  const wanted = needsAll
    ? undefined
    : new Set([...features, ...named.map(([name]) => name), ...roleColumns(options)]);
  const hasModel = purpose === 'continue' || purpose === 'predict';
  return { options, wanted, named: hasModel ? [] : named };
}

async function* tablePieces(view: View, { wanted, named, spell }: Request): AsyncGenerator<Piece> {
  const maker = new PieceMaker(wanted, named, spell);
  yield* maker.add(view);
  yield* maker.finish();
}

async function* streamPieces(
  items: Puller<unknown>,
  { wanted, named, spell }: Request,
): AsyncGenerator<Piece> {
  const maker = new PieceMaker(wanted, named, spell);
  for (let batch = 0; ; batch++) {
    const { done, value } = await items.next();
    if (done) break;
    const view = viewOf(
      readingRows(() => tableOf(value)),
      batch,
      wanted,
    );
    // Unlike `yield*`, this loop awaits nothing for the many rows that fill no piece.
    for (const piece of maker.add(view)) yield piece;
  }
  yield* maker.finish();
}

function tableOf(item: unknown): unknown {
  if (isBytes(item)) {
    throw invalidData('The source yields bytes, not rows. Wrap it in csv().');
  }
  return isRowArray(item) ? [item] : item;
}

/** An array of cells is one row; an array of objects or arrays is a table. */
function isRowArray(item: unknown): boolean {
  if (!isArrayLike(item) || item.length === 0) return false;
  return typeof item[0] !== 'object' || item[0] === null || isDate(item[0]);
}
