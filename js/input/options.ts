import {
  aBoolean,
  aNumber,
  arrayOf,
  aString,
  check,
  either,
  isRecord,
  oneOf,
  rule,
} from '../common/options.js';
import type { Rule, Rules } from '../common/options.js';
import type { ColumnType, Purpose, WorkerOptions } from '../protocol/reading.js';
import { someValues } from './tables.js';
import type { RowValues } from './tables.js';

/** Words and numbers that mean "no value". */
export type Markers = readonly (string | number)[];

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
  /**
   * What else means "no value": a number such as -999, a list of words and numbers, or a list for
   * each named column. The model keeps it.
   */
  missing?: number | Markers | Readonly<Record<string, Markers>>;
  /** Types for the named columns, in place of those that their values suggest. */
  types?: Readonly<Record<string, ColumnType>>;
  /** Refuse what would otherwise be mended with a warning, such as a word among numbers. */
  strict?: boolean;
}

const nameOrValues = either(aString, someValues);
const aType = oneOf('number', 'category', 'boolean', 'date', 'time', 'text');
const someMarkers = arrayOf(either(aString, aNumber));

function byColumn(each: Rule): Rule {
  return rule('an object', (columns, path) => {
    if (!isRecord(columns)) return false;
    for (const [name, value] of Object.entries(columns)) check(`${path}.${name}`, value, each);
    return true;
  });
}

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
  missing: either(aNumber, someMarkers, byColumn(someMarkers)),
  types: byColumn(aType),
  strict: aBoolean,
};

/** Options with the columns to hand back beside predictions, and to order the rows by. */
export interface ReadOptions extends ColumnOptions {
  keep?: readonly string[] | boolean;
  /** Whether all cells are needed as they were written, whichever are kept. */
  quotesCells?: boolean;
  /** Whether lists and objects are needed too, as text. */
  spellsNested?: boolean;
  orderBy?: string;
}

/** The options that name columns. Arrays of values travel with the rows instead. */
export function workerOptions(options: ReadOptions, purpose: Purpose): WorkerOptions {
  const { label, labelColumns, labelLower, labelUpper, baseMargin, features, missing, keep } =
    options;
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
    orderBy: options.orderBy,
    features: features && [...features],
    ignore: [...(options.ignore ?? [])],
    keep: typeof keep === 'object' ? [...keep] : [],
    keepsAll: keep === true || options.quotesCells === true,
    missing: typeof missing === 'number' ? missing : undefined,
    markers: markersOf(missing),
    strict: options.strict === true,
    types: Object.entries(options.types ?? {}),
  };
}

function markersOf(missing: ColumnOptions['missing']): WorkerOptions['markers'] {
  if (Array.isArray(missing)) return { everywhere: missing.map(String), byColumn: [] };
  const lists = Object.entries<Markers>(isRecord(missing) ? missing : {});
  return { everywhere: [], byColumn: lists.map(([name, list]) => [name, list.map(String)]) };
}

function marginColumns(baseMargin: ColumnOptions['baseMargin']): string[] {
  if (typeof baseMargin === 'string') return [baseMargin];
  if (typeof baseMargin?.[0] !== 'string') return [];
  check('baseMargin', baseMargin, arrayOf(aString));
  return [...(baseMargin as string[])];
}

/** The columns that the options give a role other than feature. */
export function roleColumns(options: WorkerOptions): string[] {
  const { labels, labelLower, labelUpper, weight, baseMargins, group, orderBy, keep } = options;
  const names = [
    ...labels,
    labelLower,
    labelUpper,
    weight,
    ...baseMargins,
    group,
    orderBy,
    ...keep,
  ];
  return names.filter((name) => name !== undefined);
}
