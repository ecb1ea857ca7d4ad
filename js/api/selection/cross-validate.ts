import { type Rules, aFunction, anInteger, checkOptions } from '../../common/options.js';
import type { Source } from '../../input/index.js';
import type { FoldsRound } from '../../protocol/messages.js';
import type { Dataset } from '../dataset.js';
import { withEstimatorParams } from '../estimator-params.js';
import { runFit } from '../fit.js';
import type { Model } from '../model/index.js';
import { snapshot } from '../snapshot.js';
import type { TrainOptions } from '../train-options.js';
import { type Folds, asFolds, someFolds, trainRulesWithout } from './folds.js';

/** A metric over the folds. Folds in which it is undefined are left out. */
export interface Spread {
  /** The mean of the folds' scores. */
  mean: number;
  /** Their standard deviation, dividing by the number of folds as `xgboost.cv` does. */
  std: number;
}

/** What the `onRound` of `crossValidate` is told. */
export interface FoldsEvent {
  /** How many rounds every fold has run. */
  round: number;
  /** This round's held-out scores, such as `metrics.auc.mean`. */
  metrics: Record<string, Spread>;
  /** Ends the run after this round; `crossValidate` resolves with the results so far. */
  stop: () => void;
}

/** Options of `crossValidate`. Early stopping watches the mean over the folds. */
export interface CrossValidateOptions extends Omit<
  TrainOptions,
  'validation' | 'checkpoint' | 'trainMetrics' | 'onRound'
> {
  /** How many folds, and how they are drawn; 5 by default. */
  folds?: number | Folds;
  /** Called when every fold has finished a round, and awaited. */
  onRound?: (event: FoldsEvent) => unknown;
}

/** What `crossValidate` found. Its rows line up with those of the source. */
export interface CrossValidation {
  /** The round that `metrics` and `predictions` are of: under early stopping, the best. */
  rounds: number;
  /** Each metric's held-out scores in that round, with that of each fold. */
  metrics: Record<string, Spread & { folds: number[] }>;
  /** Each metric in every round that was run. */
  history: Record<string, { mean: number[]; std: number[] }>;
  /**
   * Each row's prediction by the model that did not train on it, laid out as by `predict`.
   * `NaN` for a row that no fold held out: one without a label or weight, or the earliest of an
   * ordered split.
   */
  predictions: Float32Array;
  /** The fold that held out each row, or -1. */
  fold: Int32Array;
  /**
   * Each row's label. A classifier's are as in `classes`, with `null` for none. Others are numbers,
   * row by row, with `NaN` for none.
   */
  labels: (Model['classes'][number] | null)[] | Float32Array;
  /** A classifier's labels, as in `Model.classes`. */
  classes: Model['classes'];
  /** What you should know about the data or the scores. */
  warnings: string[];
}

const rules: Rules<CrossValidateOptions> = {
  ...trainRulesWithout('validation', 'checkpoint', 'trainMetrics'),
  rounds: anInteger(1),
  folds: someFolds,
  onRound: aFunction,
};

/**
 * Trains one model for each fold of the rows, and scores it on the rows that it did not see.
 * The folds share one binned data set.
 *
 * @example
 * const { metrics } = await crossValidate(csv(file), { label: 'species', folds: 5 });
 */
export async function crossValidate(
  source: Source | Dataset,
  options: CrossValidateOptions = {},
): Promise<CrossValidation> {
  options = withEstimatorParams(options);
  checkOptions(options, rules);
  options = snapshot(options);
  const { onRound } = options;
  const listener = onRound && {
    name: 'onRound',
    hear: ({ round, metrics }: FoldsRound, stop: () => void) =>
      onRound({ round, metrics: Object.fromEntries(metrics), stop }),
  };
  return runFit(source, { ...options, folds: asFolds(options.folds), listener }, async (fit) => {
    const { labelValues, ...found } = await fit.call.request('crossValidate', fit.request);
    const warnings = [...fit.dataWarnings, ...found.warnings];
    const result: CrossValidation = { ...found, metrics: {}, history: {}, warnings };
    if (labelValues.length > 0) {
      result.labels = Array.from(found.labels, (place) => labelValues[place] ?? null);
    }
    for (const { name, spread, folds, history } of found.metrics) {
      result.metrics[name] = { ...spread, folds };
      result.history[name] = {
        mean: history.map(({ mean }) => mean),
        std: history.map(({ std }) => std),
      };
    }
    return [result, warnings];
  });
}
