import { WasmboostError } from '../common/errors.js';
import {
  type Rules,
  aBoolean,
  aString,
  anInteger,
  atLeast,
  checkOptions,
  either,
  oneOf,
  shape,
} from '../common/options.js';
import type { Source } from '../input/index.js';
import { type DataOptions, dataRules } from './data-options.js';
import { Dataset } from './dataset.js';
import { modelOf, runFit } from './fit.js';
import type { Model } from './model/index.js';
import type { MetricName, Params } from './params.js';
import { type Folds, asFolds, someFolds } from './selection/folds.js';
import { snapshot } from './snapshot.js';
import { type CheckpointOptions, trainRules } from './train-options.js';

/** Options of `autoTrain`. */
export interface AutoTrainOptions extends DataOptions {
  /** A fixed amount of work, so that the result is always the same; `'balanced'` by default. */
  effort?: 'quick' | 'balanced' | 'best';
  /** In place of `effort`, the best that fits in this time. Beside it, a limit on it. */
  timeLimitMs?: number;
  /** What to improve; by default the objective's own loss. `'f1'` and the like set `threshold`. */
  metric?: MetricName;
  /**
   * With two classes, the rarer one or `positiveClass` is chosen when its probability is above this;
   * 0.5 by default. A metric's name, or the cost of each kind of mistake, finds the best one.
   */
  threshold?:
    | number
    | 'f1'
    | 'accuracy'
    | 'balanced-accuracy'
    | { falsePositive: number; falseNegative: number };
  /** Held fixed: an objective, monotone constraints by column name, a seed, and so on. */
  params?: Params;
  /** How rows are held out. By default there are a few folds or, for a large table, one split. */
  folds?: number | Folds;
  /** `false` derives no columns, so that XGBoost can score the raw frame. */
  prepare?: boolean;
  /** The most that `model.save()` may take. */
  maxModelBytes?: number;
  /** Aborting it ends the search; `autoTrain` resolves with the best model so far. */
  stopSignal?: AbortSignal;
  /** Saves the search as it goes, so that it survives a closed tab. */
  checkpoint?: CheckpointOptions;
}

const { params, timeLimitMs, stopSignal, checkpoint } = trainRules;
const costs = { falsePositive: atLeast(0), falseNegative: atLeast(0) };
const rules: Rules<AutoTrainOptions> = {
  ...dataRules,
  ...{ params, timeLimitMs, stopSignal, checkpoint },
  effort: oneOf('quick', 'balanced', 'best'),
  metric: aString,
  threshold: either(
    atLeast(0),
    oneOf('f1', 'accuracy', 'balanced-accuracy'),
    shape(costs, Object.keys(costs)),
  ),
  folds: someFolds,
  prepare: aBoolean,
  maxModelBytes: anInteger(1, 2 ** 31 - 1),
};

/**
 * Finds a good model for a table as it is, and says in `model.report` how good. It derives columns
 * from dates, categories and free text, trains boosters of several kinds on folds, and mixes them.
 *
 * @example
 * const model = await autoTrain(csv(file), { label: 'churned' });
 */
export async function autoTrain(
  source: Source | Dataset,
  options: AutoTrainOptions = {},
): Promise<Model> {
  checkOptions(options, rules);
  const { effort, metric, threshold, maxModelBytes, prepare, folds, ...others } = snapshot(options);
  refuseBinned(source, options);
  const auto = { effort, metric, threshold, maxModelBytes };
  const preparing = prepare === false ? 'nothing' : 'everything';
  return runFit(source, { ...others, folds: asFolds(folds), auto, preparing }, async (fit) => {
    const model = modelOf(fit, await fit.call.request('autoTrain', fit.request));
    return [model, model.warnings];
  });
}

/** A data set keeps bins, from which no column can be derived. */
function refuseBinned(source: Source | Dataset, { prepare, storage }: AutoTrainOptions): void {
  if (prepare === true && source instanceof Dataset) {
    const message = 'No column can be derived from a Dataset. Pass its source, or remove prepare.';
    throw new WasmboostError('INVALID_OPTION', message);
  }
  if (prepare !== false && storage?.name !== undefined) {
    const message =
      'Each fold derives its own columns, so there is no one data set for storage.name to keep. ' +
      'Remove it, or set prepare to false.';
    throw new WasmboostError('INVALID_OPTION', message);
  }
}
