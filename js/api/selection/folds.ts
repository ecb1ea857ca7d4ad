import type { HoldOut } from '../../protocol/messages.js';
import type { Trainer } from '../trainer.js';
import { anInteger, either, shape } from '../../common/options.js';
import { type Split, splitRules, trainRules } from '../train-options.js';

export const DEFAULT_FOLDS = 5;
/** All folds are in memory at once, each with its own margins and trees. */
const MOST_FOLDS = 100;

/** How rows are divided into folds. */
export interface Folds extends Split {
  /** From 2 to 100; 5 by default. */
  count?: number;
}

const aCount = anInteger(2, MOST_FOLDS);
export const someFolds = either(aCount, shape({ count: aCount, ...splitRules }));

/** The rules of `train`, without the named options. */
export function trainRulesWithout<Name extends keyof typeof trainRules>(...names: Name[]) {
  const kept = Object.entries(trainRules).filter(([name]) => !names.includes(name as Name));
  return Object.fromEntries(kept) as Omit<typeof trainRules, Name>;
}

export function asFolds(folds: number | Folds | undefined): Folds {
  return typeof folds === 'object' ? folds : { count: folds };
}

export function holdOuts({ count = DEFAULT_FOLDS, split }: Folds): HoldOut[] {
  return Array.from({ length: count }, (_, fold) => ({ fold, count, split }));
}

/** Each fold's score in a round, counted from 1. By default, of the metric that is watched. */
export function scoresAt(trainers: readonly Trainer[], round: number, metric = -1): number[] {
  return trainers.map(({ reports }) => reports[round - 1]?.validation.at(metric)?.[1] ?? NaN);
}

/** The mean and the standard deviation of the scores that are defined. */
export function summarise(scores: readonly number[]): { mean: number; std: number } {
  const defined = scores.filter((score) => !Number.isNaN(score));
  const meanOf = (values: number[]) =>
    values.reduce((sum, value) => sum + value, 0) / values.length;
  const mean = meanOf(defined);
  const squares = defined.map((score) => (score - mean) * (score - mean));
  return { mean, std: Math.sqrt(meanOf(squares)) };
}

/** The mean of the watched metric in a round, with its sign set so that lower is better. */
export function lossAt(trainers: readonly Trainer[], round: number): number {
  const { mean } = summarise(scoresAt(trainers, round));
  return trainers[0]?.metrics.at(-1)?.[1] ? -mean : mean;
}
