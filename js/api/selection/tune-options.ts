import type { Model } from '../model/index.js';
import { type Rules, aFunction, anInteger, atLeast, rule } from '../../common/options.js';
import type { Params } from '../params.js';
import type { TrainOptions } from '../train-options.js';
import { type Folds, someFolds, trainRulesWithout } from './folds.js';

/** One set of parameters that `tune` tried. */
export interface Trial {
  /** Yours, with those that the search chose. */
  params: Params;
  /** The watched metric in the best round, averaged over the folds that the trial reached. */
  score: number;
  /** That round. */
  rounds: number;
  /** A `dropped` trial fell behind early. An `interrupted` one ran out of time. */
  status: 'complete' | 'dropped' | 'interrupted';
  /** How long it took. */
  elapsedMs: number;
}

/** What `onTrial` is told. */
export interface TrialEvent {
  /** The trial that has just ended. */
  trial: Trial;
  /** The best trial so far. */
  best: Trial;
  /** How many trials have ended. */
  finished: number;
  /** The name of the metric that scores are of. */
  metric: string;
  /** Ends the search; `tune` goes on to fit the best parameters so far. */
  stop: () => void;
}

/** Options of `tune`. With neither `timeLimitMs` nor `trials`, it runs 30 trials. */
export interface TuneOptions extends Omit<TrainOptions, 'trainMetrics' | 'onRound'> {
  /** Parameters to hold fixed. The last `eval_metric`, or `customMetric`, is the one to improve. */
  params?: Params;
  /** The time for the whole call, the final fit included. */
  timeLimitMs?: number;
  /** The most trials. Without a time limit, the result is the same on every machine. */
  trials?: number;
  /** The most rounds of any model; 2,000 by default. */
  rounds?: number;
  /** A trial ends after this many rounds without a better score; 20 by default. */
  earlyStoppingRounds?: number;
  /** The folds that score a trial, in place of `validation`. By default the row count decides. */
  folds?: number | Folds;
  /** Called after each trial, and awaited. */
  onTrial?: (event: TrialEvent) => unknown;
  /** Aborting it ends the search like `stop()`. */
  stopSignal?: AbortSignal;
}

/** What `tune` found. */
export interface Tuning {
  /** Fitted to all the rows of the source. */
  model: Model;
  /** With `rounds`, these make `train` give the same model. */
  params: Params;
  /** The rounds of the final fit. */
  rounds: number;
  /** The name of the metric that scores are of. */
  metric: string;
  /** The best trial's score. It was chosen for being good, so it flatters a little. */
  score: number;
  /** Every trial, in the order run. */
  trials: Trial[];
}

export const tuneRules: Rules<TuneOptions> = {
  ...trainRulesWithout('trainMetrics', 'onRound'),
  timeLimitMs: rule(
    'a finite number, 0 or more',
    (value, path) => atLeast(0).accepts(value, path) && value !== Infinity,
  ),
  rounds: anInteger(1),
  trials: anInteger(1),
  folds: someFolds,
  onTrial: aFunction,
};
