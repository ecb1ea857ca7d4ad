// How the worker is told to read a source.

import type { Advice } from '../common/errors.js';

/**
 * How the values of a column are read. A `time` is a duration or a time of day, in milliseconds.
 * `text` is free text, which only `autoTrain` learns from.
 */
export type ColumnType = 'number' | 'category' | 'boolean' | 'date' | 'time' | 'text';

/** Why rows are read. Mirrors `ReadPurpose` in src/table/options.rs. */
export type Purpose = 'learn' | 'continue' | 'predict' | 'inspect' | 'preview';

/** Mirrors `ReadOptions` in src/table/options.rs. */
export interface WorkerOptions {
  purpose: Purpose;
  labels: readonly string[];
  labelLower?: string;
  labelUpper?: string;
  weight?: string;
  baseMargins: readonly string[];
  group?: string;
  orderBy?: string;
  features?: readonly string[];
  ignore: readonly string[];
  keep: readonly string[];
  keepsAll: boolean;
  missing?: number;
  markers: { everywhere: string[]; byColumn: [string, string[]][] };
  strict: boolean;
  prepares?: boolean;
  types: [string, ColumnType][];
}

/** How one column of some rows differs from what a model was trained on. The numbers count rows. */
export interface Finding {
  /** The feature's name. Absent if the finding is about a file's layout or its labels. */
  column?: string;
  /** With a category that training never saw, which is read as missing. */
  unknown: number;
  /** With a cell that is not of the column's type, which is read as missing. */
  unreadable: number;
  /** Without the key or column at all. */
  absent: number;
  /** Empty, although no training row was. Only `Model.check` counts these. */
  newGaps: number;
  /** Beyond the least or the greatest value of training. Only `Model.check` counts these. */
  outOfRange: number;
  /** Some of the unknown or unreadable texts. */
  examples: string[];
  /** All this in plain words. */
  message: string;
  /** The part of `message` that names an option. */
  advice?: Advice;
}
