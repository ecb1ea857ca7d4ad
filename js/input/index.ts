export type { CsvInput } from './bytes.js';
export type { CsvOptions, CsvSource } from './csv.js';
export { columnRules } from './options.js';
export type { ColumnOptions, Markers, ReadOptions } from './options.js';
export type { ColumnType } from '../protocol/reading.js';
export type { Piece } from './pieces.js';
export { isSingleTable, openSource } from './source.js';
export type { Batches, FileSource, OpenedSource, Source } from './source.js';
export { matrix, sparseMatrix } from './tables.js';
export type {
  ArrowTable,
  Cell,
  Columns,
  Matrix,
  MatrixInit,
  RowValues,
  SparseMatrix,
  SparseMatrixInit,
  Table,
} from './tables.js';
