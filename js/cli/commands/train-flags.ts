// The flags of `train`: those of both ways to train, those of the search, and those of `--params`.

import type { AutoTrainOptions } from '../../index.js';
import { columnFlags } from '../columns.js';
import { type Parse, flag, section, toggle } from '../flags.js';
import { modelFlags } from '../models.js';
import { fileFlags } from '../sources.js';
import {
  anyText,
  choice,
  duration,
  fraction,
  invalid,
  isNumber,
  jsonObject,
  numberThat,
  probability,
  size,
  whole,
} from '../values.js';

const GOALS = ['f1', 'accuracy', 'balanced-accuracy'] as const;

const threshold: Parse<AutoTrainOptions['threshold']> = (text, name) => {
  const goal = GOALS.find((it) => it === text);
  if (goal ?? isNumber(text)) return goal ?? probability(text, name);
  throw invalid(name, `a number from 0 to 1, or one of ${GOALS.join(', ')}`, text);
};

const costs: Parse<AutoTrainOptions['threshold']> = (text, name) => {
  const [falsePositive = 0, falseNegative = 0, ...rest] = text.split(',').map(Number);
  const isPair = falsePositive > 0 && falseNegative > 0 && rest.length === 0;
  if (isPair) return { falsePositive, falseNegative };
  throw invalid(name, 'two costs above 0, such as 1,20', text);
};

const validation: Parse<number | string> = (text, name) =>
  isNumber(text) ? fraction(text, name) : text;

export const searchFlags = section('The search', {
  effort: flag(
    'LEVEL',
    'quick, balanced (the default) or best',
    choice('quick', 'balanced', 'best'),
  ),
  folds: flag('N', 'How many folds score the model', whole(2, 100)),
  threshold: flag(
    'P|GOAL',
    `Of two classes: a probability, or the best for ${GOALS.join(', ')}`,
    threshold,
  ),
  costs: flag(
    'FP,FN',
    'The best threshold for these costs of a false positive and negative',
    costs,
  ),
  autoParams: flag('JSON|FILE', "XGBoost's parameters, to hold fixed in the search", jsonObject),
  noPrepare: toggle('Derive no columns, so that XGBoost can score the table as it is'),
  maxModelSize: flag('SIZE', 'The most that the model may take, such as 500KB', size),
});

export const boosterFlags = section('One booster, in place of the search', {
  params: flag('JSON|FILE', "XGBoost's parameters; {} gives its defaults", jsonObject),
  rounds: flag('N', 'How many rounds to add; 100 by default', whole(0)),
  validation: flag('SHARE|FILE', 'Rows to score: a share to hold out, or a file', validation),
  earlyStopping: flag('N', 'Stop after N rounds without a better validation score', whole(1)),
  continue: flag('MODEL', 'A model to add rounds to', anyText),
});

export const splitFlags = section('Holding rows out', {
  split: flag('METHOD', 'stratified, random or ordered', choice('stratified', 'random', 'ordered')),
  orderBy: flag('NAME', 'Hold out the latest rows by this column', anyText),
  gap: flag('N', 'Leave out this many steps before the latest rows', whole(0)),
  groupBy: flag('NAME', 'Keep rows with one value of this column on one side', anyText),
});

export const trainFlags = {
  out: {
    ...flag('FILE', 'A .ubj or .json file; by default a new one, such as model.ubj', anyText),
    short: 'o',
  },
  timeLimit: flag('TIME', 'How long to work, such as 30s or 5m', duration),
  metric: flag('NAME', 'What to improve, such as auc or mae', anyText),
  objective: flag('NAME', 'Such as count:poisson; by default it suits the label', anyText),
  seed: flag('N', 'For the random draws', numberThat('a whole number', Number.isSafeInteger)),
  positiveClass: flag('CLASS', 'Of two classes, the one to find', anyText),
  withThreshold: flag('P', 'Give the finished model this threshold', probability),
  maxBin: flag('N', 'The most bins for a column; 256 by default', whole(2, 65_535)),
  memoryLimit: flag('SIZE', 'Rows past this go to a temporary folder; 256MiB by default', size),
  checkpoint: flag(
    'NAME',
    'Save the run in .wasmboost, so that the same command resumes it',
    anyText,
  ),
  ...columnFlags,
  ...searchFlags,
  ...splitFlags,
  ...boosterFlags,
  ...fileFlags,
  ...modelFlags,
};
