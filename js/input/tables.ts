import { callbackFailed, WasmboostError } from '../common/errors.js';
import { anInteger, arrayOf, aString, check, isRecord, rule, shape } from '../common/options.js';
import type { Rule, Rules } from '../common/options.js';

/** One value of a table. `null`, `undefined`, `NaN` and `''` are missing. */
export type Cell = number | bigint | string | boolean | Date | null | undefined;

/** A table as one array, plain or typed, for each column. */
export type Columns = Record<string, ArrayLike<Cell>>;

/** Values for each row that are not features. */
export interface RowValues {
  /** One label for each row, or several in row-major order. */
  label?: ArrayLike<number | bigint | string | boolean>;
  /** How much each row counts: zero or more. */
  weight?: ArrayLike<number>;
  /** Each row's ranking query. */
  group?: ArrayLike<number | bigint | string>;
  /** The margin that each row starts from; with several outputs, in row-major order. */
  baseMargin?: ArrayLike<number>;
}

/** What {@link matrix} takes. */
export interface MatrixInit extends RowValues {
  /** The rows, one after another. `NaN` is missing. A `Float32Array` is read fastest. */
  values: ArrayLike<Cell>;
  /** How many values a row has. */
  columnCount: number;
  /** The names of the columns; `f0`, `f1`, … by default. */
  names?: readonly string[];
}

/** What {@link sparseMatrix} takes: compressed sparse rows, as SciPy lays them out. */
export interface SparseMatrixInit extends Omit<MatrixInit, 'values'> {
  /** Row `r` owns the entries from `indptr[r]` up to `indptr[r + 1]`. */
  indptr: ArrayLike<number | bigint>;
  /** The column of each entry. */
  indices: ArrayLike<number | bigint>;
  /** The value of each entry. */
  values: ArrayLike<number | bigint | boolean | null>;
}

/** A dense table, from {@link matrix}. */
export interface Matrix extends Readonly<MatrixInit> {
  /** Tells this from a table of columns. */
  readonly format: 'wasmboost.matrix';
}

/** A sparse table, from {@link sparseMatrix}. */
export interface SparseMatrix extends Readonly<SparseMatrixInit> {
  /** Tells this from a table of columns. */
  readonly format: 'wasmboost.sparseMatrix';
}

/** A table or record batch from apache-arrow, flechette or DuckDB-wasm. */
export interface ArrowTable {
  /** The names of the columns. */
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  /** How many rows there are. */
  readonly numRows: number;
  /** One column. */
  getChildAt(index: number): unknown;
}

/** Rows in memory: row objects or row arrays, columns, a matrix, or an Arrow table. */
export type Table = readonly object[] | Columns | Matrix | SparseMatrix | ArrowTable;

export const ROW_VALUE_NAMES = ['label', 'weight', 'group', 'baseMargin'] as const;

/** Mirrors `MAX_COLUMNS` in src/table/limits.rs. */
const MAX_COLUMNS = 2 ** 20;

export const someValues = /* @__PURE__ */ rule('an array or typed array', isArrayLike);

const matrixRules: Rules<MatrixInit> = {
  values: someValues,
  columnCount: anInteger(1, MAX_COLUMNS),
  names: arrayOf(aString),
  label: someValues,
  weight: someValues,
  group: someValues,
  baseMargin: someValues,
};

/**
 * A dense table over `values`, which are neither copied nor changed.
 *
 * @example
 * matrix({ values: new Float32Array([1, 2, 3, 4]), columnCount: 2, label: [0, 1] });
 */
export function matrix(init: MatrixInit): Matrix {
  checkInit('matrix', init, matrixRules, ['values']);
  const { values, columnCount } = init;
  if (values.length % columnCount !== 0) {
    throw invalidData(`The ${values.length} values do not fill rows of ${columnCount} columns.`);
  }
  return { ...init, names: init.names?.slice(), format: 'wasmboost.matrix' };
}

/**
 * A sparse table over the given arrays. An absent entry is missing, not 0.
 *
 * @example
 * sparseMatrix({ indptr: [0, 1, 3], indices: [2, 0, 1], values: [5, 6, 7], columnCount: 3 });
 */
export function sparseMatrix(init: SparseMatrixInit): SparseMatrix {
  const rules = { ...matrixRules, indptr: someValues, indices: someValues };
  checkInit('sparseMatrix', init, rules, ['indptr', 'indices', 'values']);
  const { indptr, indices, values } = init;
  if (indices.length !== values.length) {
    throw invalidData(`There are ${indices.length} indices for ${values.length} values.`);
  }
  if (Number(indptr[0]) !== 0 || Number(indptr[indptr.length - 1]) !== values.length) {
    throw invalidData(`indptr must start at 0 and end at ${values.length}, the count of values.`);
  }
  return { ...init, names: init.names?.slice(), format: 'wasmboost.sparseMatrix' };
}

function checkInit(
  name: string,
  init: MatrixInit,
  rules: Record<string, Rule>,
  required: string[],
): void {
  check(name, init, shape(rules, [...required, 'columnCount']));
  if (init.names && init.names.length !== init.columnCount) {
    throw invalidData(`There are ${init.names.length} names for ${init.columnCount} columns.`);
  }
}

export function isArrayLike(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** The mark that our own kinds of table and source carry. It survives `postMessage`. */
export function formatOf(value: unknown): unknown {
  return isRecord(value) ? value.format : undefined;
}

/** Whether this is what `csv()`, `parquet()` or another reader of files returned. */
export function isFile(value: unknown): boolean {
  if (!isRecord(value) || !(Symbol.asyncIterator in value)) return false;
  return value.format === 'wasmboost.csv' || value.format === 'wasmboost.file';
}

/** Runs `read`, which touches the caller's rows and so may run getters and proxies of theirs. */
export function readingRows<T>(read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    throw thrown instanceof WasmboostError ? thrown : callbackFailed('Reading a row', thrown);
  }
}

export function invalidData(message: string): WasmboostError {
  return new WasmboostError('INVALID_DATA', message);
}
