// How the worker is told to read a source.

/** How the values of a column are read. */
export type ColumnType = 'number' | 'category' | 'boolean' | 'date';

/** Why rows are read. Mirrors `ReadPurpose` in src/table/options.rs. */
export type Purpose = 'learn' | 'continue' | 'predict' | 'preview';

/** Mirrors `ReadOptions` in src/table/options.rs. */
export interface WorkerOptions {
  purpose: Purpose;
  labels: readonly string[];
  labelLower?: string;
  labelUpper?: string;
  weight?: string;
  baseMargins: readonly string[];
  group?: string;
  features?: readonly string[];
  ignore: readonly string[];
  keep: readonly string[];
  missing?: number;
  types: [string, ColumnType][];
  csv?: object;
}
