import { anInteger, either, shape } from '../../common/options.js';
import { type Split, splitRules } from '../split.js';
import { trainRules } from '../train-options.js';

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
