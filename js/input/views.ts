// One shape for each family of table, checked once, so that packing need not ask again.

import { isRecord, show } from '../common/options.js';
import { declareArrowColumn, isArrowTable, writeArrowColumn } from './arrow.js';
import type { ArrowColumn } from './arrow.js';
import type { Batch, GridWriter } from './batch.js';
import { hintsOf } from './hints.js';
import {
  formatOf,
  invalidData,
  isArrayLike,
  isFile,
  readingRows,
  ROW_VALUE_NAMES,
} from './tables.js';
import type { ArrowTable, Matrix, RowValues, SparseMatrix } from './tables.js';

interface Shared {
  rows: number;
  /** Which of the caller's batches this is; -1 for a table that is the whole source. */
  batch: number;
  rowValues: RowValues;
}

export interface RecordsView extends Shared {
  form: 'records';
  records: readonly unknown[];
}

/** A table whose rows all have the same columns. */
export interface FixedView extends Shared {
  form: 'columns' | 'matrix';
  names?: readonly string[];
  hints?: Batch['hints'];
  columns: number;
  matrix?: Matrix | SparseMatrix;
  /** Writes the rows `start` up to `end` from the writer's row `row`. Sparse tables have none. */
  write?(writer: GridWriter, row: number, start: number, end: number): void;
}

export type View = RecordsView | FixedView;

/** The only columns that are needed; `undefined` if any may be. */
export type ColumnFilter = ReadonlySet<string> | undefined;

/** Checks a table. A lone row object counts as a table of one row. */
export function viewOf(table: unknown, batch: number, wanted: ColumnFilter): View {
  return readingRows(() => anyView(table, batch, wanted));
}

function anyView(table: unknown, batch: number, wanted: ColumnFilter): View {
  if (isFile(Array.isArray(table) ? table[0] : table)) {
    throw invalidData(
      `${tableName(batch)} is a file, not rows in memory. Give train() or predict() the file ` +
        'itself, or an array of files.',
    );
  }
  if (Array.isArray(table)) {
    return isArrayLike(table[0]) ? rowArraysView(table, batch) : recordsView(table, batch);
  }
  const format = formatOf(table);
  if (format === 'wasmboost.matrix' || format === 'wasmboost.sparseMatrix') {
    return matrixView(table as Matrix | SparseMatrix, batch);
  }
  if (isRecord(table) && isArrowTable(table)) return arrowView(table, batch, wanted);
  if (!isRecord(table) || isArrayLike(table) || Symbol.asyncIterator in table) {
    throw invalidData(
      `${tableName(batch)} must be an array of rows, an object of columns, a matrix() or an ` +
        `Arrow table, not ${isArrayLike(table) ? 'a bare typed array' : show(table)}.`,
    );
  }
  return isColumns(table) ? columnsView(table, batch, wanted) : recordsView([table], batch);
}

/** A row may hold an array among its cells, but a table of columns holds mostly arrays. */
export function isColumns(table: Record<string, unknown>): boolean {
  let lead = 0;
  for (const key in table) lead += isArrayLike(table[key]) ? 1 : -1;
  return lead > 0;
}

/** Attaches values for each row, once their lengths are known to fit. */
export function addRowValues(view: View, given: { [Name in keyof RowValues]?: unknown }): void {
  for (const name of ROW_VALUE_NAMES) {
    const values = given[name];
    if (!isArrayLike(values)) continue;
    const width = values.length / view.rows;
    const mayBeWide = name === 'label' || name === 'baseMargin';
    if (values.length !== view.rows && !(mayBeWide && width > 1 && Number.isInteger(width))) {
      const counts = `${view.rows} rows, but ${name} has ${values.length} values`;
      throw invalidData(`${tableName(view.batch)} has ${counts}.`);
    }
    if (view.rowValues[name]) {
      throw invalidData(`${name} is given twice: in the matrix and in the options.`);
    }
    view.rowValues[name] = values as never;
  }
}

export function rowName(batch: number, row: number): string {
  return batch < 0 ? `Row ${row}` : `Batch ${batch}, row ${row}`;
}

function tableName(batch: number): string {
  return batch < 0 ? 'The table' : `Batch ${batch}`;
}

function recordsView(records: readonly unknown[], batch: number): RecordsView {
  return { form: 'records', rows: records.length, batch, rowValues: {}, records };
}

function rowArraysView(arrays: readonly unknown[], batch: number): FixedView {
  const columns = (arrays[0] as ArrayLike<unknown>).length;
  const write: FixedView['write'] = (writer, row, start, end) => {
    for (let index = start; index < end; index++, row++) {
      const cells = arrays[index];
      if (!isArrayLike(cells) || cells.length !== columns) {
        const found = isArrayLike(cells) ? `has ${cells.length} values` : `is ${show(cells)}`;
        throw invalidData(`${rowName(batch, index)} ${found}, but row 0 has ${columns} values.`);
      }
      for (let column = 0; column < columns; column++) writer.set(row, column, cells[column]);
    }
  };
  return { form: 'columns', rows: arrays.length, batch, rowValues: {}, columns, write };
}

function columnsView(table: Record<string, unknown>, batch: number, wanted: ColumnFilter): View {
  const names = wantedOrAll(Object.keys(table), wanted);
  const arrays = names.map((name) => {
    const cells = table[name];
    if (isArrayLike(cells)) return cells;
    throw invalidData(
      `${tableName(batch)} has ${show(cells)} for column ${show(name)}, not an array.`,
    );
  });
  const rows = arrays[0]?.length ?? 0;
  const uneven = arrays.findIndex(({ length }) => length !== rows);
  if (uneven >= 0) {
    throw invalidData(
      `${tableName(batch)} has ${arrays[uneven]?.length} values in column ${show(names[uneven])} ` +
        `but ${rows} in column ${show(names[0])}.`,
    );
  }
  const write: FixedView['write'] = (writer, row, start, end) => {
    arrays.forEach((cells, column) => writer.setColumn(row, column, cells, start, end));
  };
  return { form: 'columns', rows, batch, rowValues: {}, names, columns: names.length, write };
}

function arrowView(table: ArrowTable, batch: number, wanted: ColumnFilter): FixedView {
  const all = table.schema.fields.map(({ name }) => name);
  const names = wantedOrAll(all, wanted);
  const chosen = new Set(names);
  const sources = all.flatMap((name, index) =>
    chosen.has(name) ? [table.getChildAt(index) as ArrowColumn] : [],
  );
  const write: FixedView['write'] = (writer, row, start, end) => {
    sources.forEach((source, column) => {
      writeArrowColumn(writer, [row, column], source, [start, end]);
    });
  };
  const { metadata } = table.schema as { metadata?: ReadonlyMap<string, string> | null };
  const declared = sources.map(({ type }, column) => declareArrowColumn(names[column] ?? '', type));
  const hints = hintsOf(declared, metadata?.get('pandas'));
  const [rows, columns] = [table.numRows, names.length];
  return { form: 'columns', rows, batch, rowValues: {}, names, hints, columns, write };
}

/** If one is absent, Rust needs them all: to find it under another spelling, or to list them. */
export function wantedOrAll(names: string[], wanted: ColumnFilter): string[] {
  const chosen = names.filter((name) => wanted?.has(name));
  return chosen.length === wanted?.size ? chosen : names;
}

function matrixView(matrix: Matrix | SparseMatrix, batch: number): FixedView {
  const { values, names, columnCount: columns } = matrix;
  const rows = 'indptr' in matrix ? matrix.indptr.length - 1 : values.length / columns;
  const view: FixedView = { form: 'matrix', rows, batch, rowValues: {}, names, columns, matrix };
  if (!('indptr' in matrix)) {
    view.write = (writer, row, start, end) => {
      for (let cell = start * columns; cell < end * columns; row++) {
        for (let column = 0; column < columns; column++) writer.set(row, column, values[cell++]);
      }
    };
  }
  addRowValues(view, matrix);
  return view;
}
