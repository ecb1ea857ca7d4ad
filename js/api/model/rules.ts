// What the options of `Model` accept.

import {
  aFunction,
  aString,
  anInteger,
  anything,
  arrayOf,
  check,
  either,
  isRecord,
  oneOf,
  rule,
} from '../../common/options.js';
import type { Rules } from '../../common/options.js';
import type {
  ClassifyOptions,
  ExplainRowOptions,
  IntervalOptions,
  LoadOptions,
  ModelPredictOptions,
  PartialDependenceOptions,
  RoundsOptions,
  SaveOptions,
} from './types.js';
import type { WarningOptions } from './warnings.js';

const MAX_GRID = 10_000;

const isLabel = (value: unknown) =>
  typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
const aLabel = rule('a string, a number or a boolean', isLabel);
export const warningRules: Rules<WarningOptions> = { onWarning: aFunction };
export const roundsRules: Rules<RoundsOptions> = { ...warningRules, rounds: anInteger(0) };

export const loadRules: Rules<LoadOptions> = {
  features: arrayOf(aString),
  categories: rule('an object of arrays', (value, path) => {
    if (!isRecord(value)) return false;
    for (const name of Object.keys(value)) check(`${path}.${name}`, value[name], arrayOf(aLabel));
    return true;
  }),
  classes: rule(
    'an array of distinct strings, numbers or booleans, all of one type',
    (value) =>
      Array.isArray(value) &&
      new Set(value).size === value.length &&
      [...(value as unknown[])].every((each) => isLabel(each) && typeof each === typeof value[0]),
  ),
  missing: rule('a finite number', Number.isFinite),
  rounds: oneOf('all', 'best'),
  wasm: anything,
};

export const predictRules: Rules<ModelPredictOptions> = {
  output: oneOf('value', 'margin', 'leaf'),
  ...roundsRules,
};

export const aThreshold = rule(
  'from 0 to 1',
  (value) => typeof value === 'number' && value >= 0 && value <= 1,
);

export const classifyRules: Rules<ClassifyOptions> = { threshold: aThreshold, ...roundsRules };

export const intervalRules: Rules<IntervalOptions> = {
  coverage: rule('above 0 and below 1', (it) => typeof it === 'number' && it > 0 && it < 1),
  ...warningRules,
};

export const explainRowRules: Rules<ExplainRowOptions> = {
  class: aLabel,
  output: anInteger(0),
  ...roundsRules,
};

export const dependenceRules: Rules<PartialDependenceOptions> = {
  grid: either(anInteger(1, MAX_GRID), arrayOf(anything)),
  output: oneOf('value', 'margin'),
  ...roundsRules,
};

export const saveRules: Rules<SaveOptions> = { format: oneOf('ubj', 'json') };

export const anImportanceType = oneOf('weight', 'gain', 'cover', 'total_gain', 'total_cover');
