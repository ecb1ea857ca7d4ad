import { type StorageOptions, storageRules } from './data-options.js';
import { Dataset, refuseReadingOptions, useDataset } from './dataset.js';
import { runCall } from '../client/call.js';
import { readData } from './data.js';
import { scan } from '../client/scan.js';
import { WasmboostError } from '../common/errors.js';
import type { Cell, ColumnOptions, Source } from '../input/index.js';
import { columnRules, openSource } from '../input/index.js';
import type { Model } from './model/index.js';
import {
  aBoolean,
  aFunction,
  aString,
  either,
  anInteger,
  arrayOf,
  check,
  checkOptions,
  oneOf,
  shape,
} from '../common/options.js';
import type { Rules } from '../common/options.js';
import type { MetricName } from './params.js';
import { type WarningOptions, warnOnce } from './model/warnings.js';
import type { Finding } from '../protocol/reading.js';
import { snapshot } from './snapshot.js';
import { type CallOptions, callRules } from '../client/call-options.js';
import { aModel } from './train-options.js';

/** Options of {@link predict}. */
export interface PredictOptions
  extends CallOptions, WarningOptions, Pick<ColumnOptions, 'baseMargin' | 'strict'> {
  /**
   * The prediction (the default), the margin before its transform, each tree's leaf index, SHAP
   * values or SHAP interaction values, each laid out as by XGBoost's `Booster.predict`.
   */
  output?: 'value' | 'margin' | 'leaf' | 'contributions' | 'interactions';
  /** Use only this many of the first rounds. */
  rounds?: number;
}

/** Options of {@link predictBatches}. */
export interface PredictBatchesOptions extends PredictOptions {
  /** Columns of the source to hand back as they were written, or `true` for all. */
  keep?: readonly string[] | boolean;
}

/** The predictions for some consecutive rows. */
export interface PredictionBatch {
  /** How many rows of the source came before these. */
  firstRow: number;
  /** How many rows these are. */
  rows: number;
  /** Laid out as by `predict`. */
  predictions: Float32Array;
  /** The columns of `keep`, for these rows. A file's cells are text, and an empty one is `null`. */
  kept: Record<string, ArrayLike<Cell>>;
  /** Their names in order, which an object does not keep for a name such as `2024`. */
  keptNames: string[];
}

/** Options of {@link evaluate}. Labels, weights, groups and margins default to the columns of training. */
export interface EvaluateOptions
  extends
    CallOptions,
    WarningOptions,
    Omit<ColumnOptions, 'features' | 'ignore' | 'missing' | 'types'> {
  /** XGBoost's names for the metrics; by default, that of the model's objective. */
  metrics?: readonly MetricName[];
  /** Use only this many of the first rounds. */
  rounds?: number;
  /** Where a source's rows are kept while they are scored. */
  storage?: Pick<StorageOptions, 'memoryLimit' | 'cache'>;
}

const { label, labelColumns, labelLower, labelUpper, weight, baseMargin, group, strict } =
  columnRules;

const predictRules: Rules<PredictOptions> = {
  ...callRules,
  strict,
  onWarning: aFunction,
  baseMargin,
  output: oneOf('value', 'margin', 'leaf', 'contributions', 'interactions'),
  rounds: anInteger(0),
};
const batchesRules: Rules<PredictBatchesOptions> = {
  ...predictRules,
  keep: either(arrayOf(aString), aBoolean),
};
const evaluateRules: Rules<EvaluateOptions> = {
  ...callRules,
  strict,
  onWarning: aFunction,
  ...{ label, labelColumns, labelLower, labelUpper, weight, baseMargin, group },
  metrics: arrayOf(aString),
  rounds: anInteger(0),
  storage: shape({ memoryLimit: storageRules.memoryLimit, cache: storageRules.cache }),
};

/** Scores a source or a data set on the engine's threads. The result is that of `model.predict`. */
export async function predict(
  model: Model,
  source: Source | Dataset,
  options: PredictOptions = {},
): Promise<Float32Array> {
  check('The model', model, aModel);
  checkOptions(options, predictRules);
  options = snapshot(options);
  if (source instanceof Dataset) {
    refuseReadingOptions(options);
    return runCall(options, (call) =>
      call.request('predict', { data: useDataset(call, source).id, ...scoring(model, options) }),
    );
  }
  const parts: Float32Array[] = [];
  for await (const batch of batchesOf(model, source, options)) parts.push(batch.predictions);
  return joined(parts);
}

/**
 * Scores a source of any length in bounded memory. It is read only as the batches are consumed.
 * They have up to 16,384 rows each, whatever the sizes of the source's own batches.
 *
 * @example
 * for await (const { predictions, kept } of predictBatches(model, csv(file), { keep: ['id'] })) {}
 */
export function predictBatches(
  model: Model,
  source: Source,
  options: PredictBatchesOptions = {},
): AsyncGenerator<PredictionBatch, void> {
  // A generator's body waits for the first request, by when the options may have changed.
  return checkedBatches(model, source, snapshot(options));
}

async function* checkedBatches(model: Model, source: Source, options: PredictBatchesOptions) {
  check('The model', model, aModel);
  checkOptions(options, batchesRules);
  if (source instanceof Dataset) {
    throw new WasmboostError('INVALID_DATA', 'predictBatches reads a source. Use predict.');
  }
  yield* batchesOf(model, source, options);
}

/**
 * Scores a model against the labels of a source or a data set.
 *
 * @example
 * const { auc } = await evaluate(model, csv(file), { metrics: ['auc'] });
 */
export async function evaluate(
  model: Model,
  source: Source | Dataset,
  options: EvaluateOptions = {},
): Promise<Record<string, number>> {
  return Object.fromEntries(await judge('evaluate', model, source, options));
}

/**
 * Reads labelled rows by a model, and has the worker measure the model on them.
 * @internal
 */
export async function judge<Name extends 'evaluate' | 'assess'>(
  operation: Name,
  model: Model,
  source: Source | Dataset,
  options: EvaluateOptions,
) {
  check('The model', model, aModel);
  checkOptions(options, evaluateRules);
  options = snapshot(options);
  if (source instanceof Dataset) refuseReadingOptions(options);
  const { metrics = [], rounds } = options;
  const file = model.save();
  return runCall({ ...options, sources: [source] }, async (call) => {
    const { id, info } =
      source instanceof Dataset
        ? useDataset(call, source)
        : await readData(call, source, options, { reference: file, forScoring: true });
    const found = await call.request(operation, { data: id, model: file, metrics, rounds });
    if (!(source instanceof Dataset)) warnOnce(model, info.findings, options);
    return found;
  });
}

async function* batchesOf(model: Model, source: Source, options: PredictBatchesOptions) {
  const opened = openSource(source, options, 'predict');
  let firstRow = 0;
  const setup = { ...options, sources: [source] };
  const warn = (findings: Finding[]) => warnOnce(model, findings, options);
  for await (const { rows, values, kept } of scan(opened, setup, scoring(model, options), warn)) {
    const columns = Object.fromEntries(kept) as PredictionBatch['kept'];
    yield {
      firstRow,
      rows,
      predictions: values,
      kept: columns,
      keptNames: kept.map(([name]) => name),
    };
    firstRow += rows;
  }
}

function scoring(model: Model, { output = 'value', rounds }: PredictOptions) {
  return { model: model.save(), output, rounds };
}

function joined(parts: Float32Array[]): Float32Array {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  let whole: Float32Array;
  try {
    whole = new Float32Array(length);
  } catch (cause) {
    const message = `${length} predictions do not fit in one array. Use predictBatches.`;
    throw new WasmboostError('OUT_OF_MEMORY', message, { cause });
  }
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
