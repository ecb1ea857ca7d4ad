import {
  aNumber,
  arrayOf,
  aString,
  check,
  either,
  isRecord,
  oneOf,
  rule,
} from '../common/options.js';
import type { Rules } from '../common/options.js';
import type { ColumnType, Purpose, WorkerOptions } from '../protocol/reading.js';
import { someValues } from './tables.js';
import type { RowValues } from './tables.js';

/** What the columns of a source are for. Arrays of values are for a single table only. */
export interface ColumnOptions {
  /** What to predict: a column's name, or a value for each row. */
  label?: string | RowValues['label'];
  /** The columns of several numeric targets. */
  labelColumns?: readonly string[];
  /** The column of lower bounds, for `survival:aft`. */
  labelLower?: string;
  /** The column of upper bounds, for `survival:aft`; `Infinity` if the event was not seen. */
  labelUpper?: string;
  /** How much each row counts: a column's name, or values. */
  weight?: string | RowValues['weight'];
  /** The margin that each row starts from: a column's name, one for each output, or values. */
  baseMargin?: string | readonly string[] | RowValues['baseMargin'];
  /** Each row's ranking query: a column's name, or values. */
  group?: string | RowValues['group'];
  /** The columns to learn from, in this order. By default, all that have no other role. */
  features?: readonly string[];
  /** Columns not to learn from. */
  ignore?: readonly string[];
  /** A number that stands for a missing value in the features, such as -999. The model keeps it. */
  missing?: number;
  /** Types for the named columns, in place of those that their values suggest. */
  types?: Readonly<Record<string, ColumnType>>;
}

const nameOrValues = either(aString, someValues);
const aType = oneOf('number', 'category', 'boolean', 'date');

export const columnRules: Rules<ColumnOptions> = {
  label: nameOrValues,
  labelColumns: arrayOf(aString),
  labelLower: aString,
  labelUpper: aString,
  weight: nameOrValues,
  baseMargin: nameOrValues,
  group: nameOrValues,
  features: arrayOf(aString),
  ignore: arrayOf(aString),
  missing: aNumber,
  types: rule('an object', (types, path) => {
    if (!isRecord(types)) return false;
    for (const [name, type] of Object.entries(types)) check(`${path}.${name}`, type, aType);
    return true;
  }),
};

/** Options with the columns to hand back beside predictions. */
export interface ReadOptions extends ColumnOptions {
  keep?: readonly string[];
}

/** The options that name columns. Arrays of values travel with the rows instead. */
export function workerOptions(options: ReadOptions, purpose: Purpose): WorkerOptions {
  const { label, labelColumns, labelLower, labelUpper, baseMargin, features, missing } = options;
  if (label !== undefined) {
    check(
      'labelColumns',
      labelColumns,
      rule('left out when label is given', (value) => !value),
    );
  }
  const nameOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
  return {
    purpose,
    labels: typeof label === 'string' ? [label] : [...(labelColumns ?? [])],
    labelLower,
    labelUpper,
    weight: nameOf(options.weight),
    baseMargins: marginColumns(baseMargin),
    group: nameOf(options.group),
    features: features && [...features],
    ignore: [...(options.ignore ?? [])],
    keep: [...(options.keep ?? [])],
    missing,
    types: Object.entries(options.types ?? {}),
  };
}

function marginColumns(baseMargin: ColumnOptions['baseMargin']): string[] {
  if (typeof baseMargin === 'string') return [baseMargin];
  if (typeof baseMargin?.[0] !== 'string') return [];
  check('baseMargin', baseMargin, arrayOf(aString));
  return [...(baseMargin as string[])];
}

/** The columns that the options give a role other than feature. */
export function roleColumns(options: WorkerOptions): string[] {
  const { labels, labelLower, labelUpper, weight, baseMargins, group, keep } = options;
  const names = [...labels, labelLower, labelUpper, weight, ...baseMargins, group, ...keep];
  return names.filter((name) => name !== undefined);
}
