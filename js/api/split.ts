import { WasmboostError } from '../common/errors.js';
import { type Rules, aString, anInteger, oneOf } from '../common/options.js';
import type { SplitSettings } from '../protocol/messages.js';

/** How rows are chosen for validation. */
export interface Split {
  /**
   * By default classes are stratified, and other rows drawn at random. `'ordered'` holds out the
   * latest rows by `by`, or else the last.
   */
  split?: 'stratified' | 'random' | 'ordered';
  /** A column whose equal values stay on one side. It is not used as a feature. */
  groupBy?: string;
  /** A column of dates, times or numbers for an ordered split. It may be a feature too. */
  by?: string;
  /**
   * How many steps before the held-out rows of an ordered split are not trained on. A step is one
   * value of `by`, or else one row.
   */
  gap?: number;
}

export const splitRules: Rules<Split> = {
  split: oneOf('stratified', 'random', 'ordered'),
  groupBy: aString,
  by: aString,
  gap: anInteger(0, 2 ** 31 - 1),
};

/** Fills in what `by` implies, and refuses what only an ordered split can do. */
export function splitSettings({ by, gap = 0, split: asked }: Split): SplitSettings {
  const split = asked ?? (by === undefined ? undefined : 'ordered');
  if (split !== 'ordered' && by !== undefined) {
    const message = `by makes an ordered split, but split is '${split}'. Remove one of them.`;
    throw new WasmboostError('INVALID_OPTION', message);
  }
  if (split !== 'ordered' && gap > 0) {
    throw new WasmboostError('INVALID_OPTION', `gap needs by, or split: 'ordered'.`);
  }
  return { split, gap };
}
