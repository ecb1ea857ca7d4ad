/**
 * Loads models and scores rows, with no worker and no training code.
 *
 * @packageDocumentation
 */

export { WasmboostError } from './common/errors.js';
export type { ErrorCode } from './common/errors.js';
export { matrix, sparseMatrix } from './input/tables.js';
export type {
  ArrowTable,
  Cell,
  Columns,
  Matrix,
  MatrixInit,
  SparseMatrix,
  SparseMatrixInit,
  Table,
} from './input/tables.js';
export { Model } from './api/model/index.js';
export type * from './api/model/public-types.js';
export type { WasmInput } from './common/assets.js';
