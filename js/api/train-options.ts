import { type DataOptions, aName, dataRules } from './data-options.js';
import type { Dataset } from './dataset.js';
import type { Source } from '../input/index.js';
import { Model } from './model/index.js';
import {
  aBoolean,
  aFunction,
  anInteger,
  anObject,
  atLeast,
  either,
  oneOf,
  rule,
  shape,
} from '../common/options.js';
import type { Rules } from '../common/options.js';
import type { Params } from './params.js';
import { isHoldOut } from './snapshot.js';
import { type Split, splitRules } from './split.js';
import { aPeriod, aSignal } from '../client/call-options.js';

/** A part of the training rows to validate on. */
export interface HoldOut extends Split {
  /** Above 0 and below 1. */
  fraction: number;
}

/** What a custom objective or metric is told of its rows. Rows of weight 0 are left out. */
export interface Targets {
  /** Row-major. Classes are numbered from 0, in the order of `model.classes`. */
  label: Float32Array;
  /** Absent if the rows have no weights. */
  weight?: Float32Array;
}

/** The derivatives of a loss, laid out as the margins are. Apply any weights yourself. */
export interface Derivatives {
  /** The first derivative by each margin. */
  gradient: ArrayLike<number>;
  /** The second derivative by each margin. */
  hessian: ArrayLike<number>;
}

/** A metric of your own. Early stopping watches it. */
export interface CustomMetric {
  /** Its key in `metrics` and `history`. */
  name: string;
  /** Whether higher is better. */
  maximize: boolean;
  /** Under a custom objective, `predictions` are margins. */
  evaluate(predictions: Float32Array, targets: Targets): number;
}

/** What `onRound` is told. */
export interface RoundEvent {
  /** How many rounds the model has. */
  round: number;
  /** This round's scores, such as `metrics.validation.auc`. A set that is not scored is absent. */
  metrics: { train?: Record<string, number>; validation?: Record<string, number> };
  /** Ends training after this round; `train` resolves with the model so far. */
  stop: () => void;
}

/** How a run is saved as it goes. */
export interface CheckpointOptions {
  /** The same call with the same name resumes. A call that returns a model deletes the checkpoint. */
  name: string;
  /** It is saved after a round or a trial, this often (above 0); every 10 seconds by default. */
  everyMs?: number;
  /** What to do with a checkpoint of other data or parameters; `'error'` by default. */
  onMismatch?: 'error' | 'restart';
}

/** Options of `train`. */
export interface TrainOptions extends DataOptions {
  /** XGBoost's parameters, with its names and defaults. */
  params?: Params;
  /** How many rounds to add; 100 by default. */
  rounds?: number;
  /** Rows to score after each round: a source, a data set, or a fraction of the training rows. */
  validation?: Source | Dataset | number | HoldOut;
  /** Stop after this many rounds without a better validation score, and keep the best round. */
  earlyStoppingRounds?: number;
  /** Stop at the end of the round in which this much time has passed since the call began. */
  timeLimitMs?: number;
  /** A model to continue from, with its parameters where `params` is silent. It is not changed. */
  model?: Model;
  /** A loss of your own. It must not be async. */
  customObjective?: (margins: Float32Array, targets: Targets) => Derivatives;
  /** A metric of your own, scored after the others. */
  customMetric?: CustomMetric;
  /**
   * Whether to score the training rows in each round, which takes time. By default they are scored
   * for `onRound`, and when a metric is asked for without `validation`.
   */
  trainMetrics?: boolean;
  /** Called after each round, and awaited. */
  onRound?: (event: RoundEvent) => unknown;
  /** Aborting it ends training like `stop()`: `train` resolves with the model so far. */
  stopSignal?: AbortSignal;
  /** Saves the run as it goes, so that it survives a closed tab. */
  checkpoint?: CheckpointOptions;
}

const aFraction = rule(
  'a fraction above 0 and below 1',
  (value) => typeof value === 'number' && value > 0 && value < 1,
);

const aSavingPeriod = rule(
  `${aPeriod.expected}, but not 0 (1 saves as often as it can)`,
  (value, path) => value !== 0 && aPeriod.accepts(value, path),
);

export const aModel = rule('a Model', (value) => value instanceof Model);

const aHoldOut = shape({ fraction: aFraction, ...splitRules }, ['fraction']);
const aSource = rule('a source or a Dataset', (value, path) => {
  if (isHoldOut(value)) return aHoldOut.accepts(value, path);
  return typeof value === 'function' || (typeof value === 'object' && value !== null);
});

export const trainRules: Rules<TrainOptions> = {
  ...dataRules,
  params: anObject,
  rounds: anInteger(0),
  validation: either(aFraction, aSource),
  earlyStoppingRounds: anInteger(1),
  timeLimitMs: atLeast(0),
  model: aModel,
  customObjective: aFunction,
  customMetric: shape({ name: aName, maximize: aBoolean, evaluate: aFunction }, [
    'name',
    'maximize',
    'evaluate',
  ]),
  trainMetrics: aBoolean,
  onRound: aFunction,
  stopSignal: aSignal,
  checkpoint: shape(
    { name: aName, everyMs: aSavingPeriod, onMismatch: oneOf('error', 'restart') },
    ['name'],
  ),
};
