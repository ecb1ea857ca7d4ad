export { parquet } from './api/parquet.js';
export type { ParquetSource } from './api/parquet.js';
export type { ParquetInput } from './input/parquet/file.js';
