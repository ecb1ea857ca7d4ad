import type { FileFormat } from '../index.js';

/** The formats of tables. */
export type Format = Exclude<FileFormat, 'model'>;
export const FORMATS: Format[] = ['csv', 'xlsx', 'json', 'jsonl', 'parquet', 'arrow'];

/** Endings that speak of a table, and so of no model. */
export const TABLE_ENDING = /\.(csv|tsv|xlsx?|ods|parquet|arrow|feather|jsonl|ndjson)(\.gz)?$/i;
