import { type CallOptions, callRules } from '../client/call-options.js';
import { runCall } from '../client/call.js';
import { exposeSource } from '../client/feed.js';
import { WasmboostError } from '../common/errors.js';
import {
  type Rules,
  aBoolean,
  aFunction,
  aString,
  anInteger,
  arrayOf,
  check,
  checkOptions,
  either,
} from '../common/options.js';
import { csvRules } from '../input/csv.js';
import { type ColumnOptions, type Source, columnRules, openSource } from '../input/index.js';
import type { CsvSettings } from '../protocol/messages.js';
import type { Finding } from '../protocol/reading.js';
import { Dataset } from './dataset.js';
import type { Model } from './model/index.js';
import { intervalRules } from './model/rules.js';
import { snapshot } from './snapshot.js';
import { aModel } from './train-options.js';

/** Takes the next bytes of a file, which are whole rows in UTF-8. Reading waits for its promise. */
export type WriteBytes = (bytes: Uint8Array<ArrayBuffer>) => unknown;

/** Options of {@link writePrepared}, which {@link writePredictions} takes too. */
export interface WriteCsvOptions extends CallOptions, Pick<ColumnOptions, 'baseMargin' | 'strict'> {
  /** The source's columns to copy, or `true` for all. */
  keep?: readonly string[] | boolean;
  /** The character between cells. */
  delimiter?: string;
  /** The decimal mark of numbers. Cells that are text are copied as they are. */
  decimal?: '.' | ',';
  /** Whether the file starts with the mark by which Excel knows UTF-8. */
  byteOrderMark?: boolean;
  /** `false` puts no apostrophe before text that a spreadsheet would run as a formula. */
  guardFormulas?: boolean;
}

/** Options of {@link writePredictions}. By default, the file is written as the source is. */
export interface WritePredictionsOptions extends WriteCsvOptions {
  /** How many of the columns that moved each prediction most to name; none by default. */
  reasons?: number;
  /** For a model with ranges, the share of labels that should lie within theirs; 0.8 by default. */
  coverage?: number;
}

/** What was written. */
export interface WrittenCsv {
  /** How many rows, without the header. */
  rows: number;
  /** The names of the model's columns, which come after those of the source. */
  added: string[];
  /** How many cells, headings too, got an apostrophe so that a spreadsheet would not run them. */
  guarded: number;
  /** What was mended in the file's layout, and what `model.check` finds in all its rows. */
  findings: Finding[];
}

const DEFAULT_COVERAGE = 0.8;

const writeRules: Rules<WriteCsvOptions> = {
  ...callRules,
  baseMargin: columnRules.baseMargin,
  strict: columnRules.strict,
  keep: either(arrayOf(aString), aBoolean),
  delimiter: csvRules.delimiter,
  decimal: csvRules.decimal,
  byteOrderMark: aBoolean,
  guardFormulas: aBoolean,
};
const predictionsRules: Rules<WritePredictionsOptions> = {
  ...writeRules,
  reasons: anInteger(0),
  coverage: intervalRules.coverage,
};

/**
 * Scores a source of any length into a CSV file: each row's cells as they were, then its prediction
 * with probabilities or a range.
 *
 * @example
 * const parts = [];
 * await writePredictions(model, csv(file), (bytes) => parts.push(new Blob([bytes])));
 */
export async function writePredictions(
  model: Model,
  source: Source,
  write: WriteBytes,
  options: WritePredictionsOptions = {},
): Promise<WrittenCsv> {
  checkOptions(options, predictionsRules);
  const { reasons = 0, coverage = DEFAULT_COVERAGE, keep = true, ...rest } = snapshot(options);
  return writeCsv(model, source, write, { ...rest, keep, predictions: { reasons, coverage } });
}

/**
 * Writes the columns of `model.prepare` for a source of any length, as a CSV file for XGBoost or
 * ONNX. By default it is plain, with commas and decimal points, and has none of the source's columns.
 */
export async function writePrepared(
  model: Model,
  source: Source,
  write: WriteBytes,
  options: WriteCsvOptions = {},
): Promise<WrittenCsv> {
  checkOptions(options, writeRules);
  const { delimiter = ',', decimal = '.', byteOrderMark = false, ...rest } = snapshot(options);
  return writeCsv(model, source, write, { ...rest, delimiter, decimal, byteOrderMark });
}

async function writeCsv(
  model: Model,
  source: Source,
  write: WriteBytes,
  options: WriteCsvOptions & Pick<CsvSettings, 'predictions'>,
): Promise<WrittenCsv> {
  check('The model', model, aModel);
  check('write', write, aFunction);
  if (source instanceof Dataset) {
    throw new WasmboostError('INVALID_DATA', 'A Dataset has no cells to copy. Pass its source.');
  }
  const { predictions, keep, delimiter, decimal, byteOrderMark, guardFormulas = true } = options;
  const settings: CsvSettings = {
    ...{ predictions, delimiter, decimal, byteOrderMark, guardFormulas },
    keep: keep === true ? undefined : keep || [],
  };
  const quotesCells = Boolean(predictions?.reasons);
  return runCall({ ...options, sources: [source] }, async (call) => {
    const opened = openSource(
      source,
      { ...options, quotesCells, spellsNested: Boolean(keep) },
      'predict',
    );
    const id = call.engine.newId();
    const rows = exposeSource(call, opened);
    await call.request('startCsv', { id, source: rows, model: model.save(), settings });
    for (;;) {
      const next = await call.request('nextCsv', id);
      if ('rows' in next) return next;
      await call.callUser('write', () => write(next));
    }
  });
}
