import { WasmboostError } from '../common/errors.js';
import { isRecord } from '../common/options.js';
import type { TrainOptions } from './train-options.js';

/** Arguments of XGBoost's scikit-learn estimators, and the options that they are here. */
const OPTIONS = [
  ['n_estimators', 'rounds'],
  ['early_stopping_rounds', 'earlyStoppingRounds'],
  ['missing', 'missing'],
] as const;

type Affected = Pick<TrainOptions, 'params' | (typeof OPTIONS)[number][1]>;

/** Moves those arguments out of `params`, so that what `get_params()` gives can be passed whole. */
export function withEstimatorParams<T extends Affected>(options: T): T {
  if (!isRecord(options) || !isRecord(options.params)) return options;
  let moved: T = options;
  for (const [name, option] of OPTIONS) {
    const { [name]: value, ...params } = moved.params as Record<string, unknown>;
    if (value === undefined || value === null || Number.isNaN(value)) continue;
    if (moved[option] !== undefined && moved[option] !== value) {
      const message = `params.${name} and the ${option} option are one setting, but differ. Keep one.`;
      throw new WasmboostError('INVALID_OPTION', message);
    }
    moved = { ...moved, params, [option]: value };
  }
  return moved;
}
