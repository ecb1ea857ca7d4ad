// The flags that say what each column is for.

import type { ColumnOptions } from '../index.js';
import {
  type Parse,
  type Values,
  flag,
  refuseTogether,
  repeated,
  section,
  toggle,
} from './flags.js';
import { anyText, choice, invalid, names } from './values.js';

const HEADING = 'Columns (in a list, write a comma that is part of a name as \\,)';
const TYPES = ['number', 'category', 'boolean', 'date', 'time', 'text'] as const;

/** `NAME=VALUE`, where only the name may have an equals sign of its own. */
function forColumn<T>(form: string, parse: Parse<T>): Parse<[string, T][]> {
  return (text, name) => {
    const at = text.lastIndexOf('=');
    if (at < 1) throw invalid(name, form, text);
    return [[text.slice(0, at), parse(text.slice(at + 1), `What follows = in ${name}`)]];
  };
}

export const scoringFlags = section(HEADING, {
  baseMargin: repeated('A,B', 'The margins that rows start from, one column an output', names),
  strict: toggle('Refuse what would otherwise be mended with a warning'),
});

export const targetFlags = section(HEADING, {
  label: { ...flag('NAME', 'The column to predict', anyText), short: 'l' },
  labelColumns: repeated('A,B', 'Several numeric columns to predict at once', names),
  labelLower: flag('NAME', 'The lower bounds, for survival:aft', anyText),
  labelUpper: flag('NAME', 'The upper bounds, for survival:aft', anyText),
  weight: flag('NAME', 'How much each row counts', anyText),
  group: flag('NAME', "Each row's query, for ranking", anyText),
  ...scoringFlags,
});

export const columnFlags = section(HEADING, {
  ...targetFlags,
  features: repeated('A,B', 'The only columns to learn from', names),
  ignore: repeated('A,B', 'Columns not to learn from', names),
  type: repeated(
    'NAME=TYPE',
    `One of ${TYPES.join(', ')}; repeat it for more columns`,
    forColumn('NAME=TYPE', choice(...TYPES)),
  ),
  missing: repeated('WORD', 'A word or number that means no value; repeat it for more', (text) => [
    text,
  ]),
  missingIn: repeated('NAME=WORD', 'The same, for one column', forColumn('NAME=WORD', anyText)),
});

export function targetOptions(values: Values<typeof targetFlags>) {
  const { label, labelColumns, labelLower, labelUpper, weight, group, baseMargin, strict } = values;
  refuseTogether(values, 'label', 'labelColumns');
  return { label, labelColumns, labelLower, labelUpper, weight, group, baseMargin, strict };
}

export function columnOptions(values: Values<typeof columnFlags>): ColumnOptions {
  const { features, ignore, type, missing, missingIn } = values;
  refuseTogether(values, 'missing', 'missingIn');
  const byColumn = new Map<string, string[]>();
  for (const [name, word] of missingIn ?? []) {
    byColumn.set(name, [...(byColumn.get(name) ?? []), word]);
  }
  return {
    ...targetOptions(values),
    features,
    ignore,
    types: type && Object.fromEntries(type),
    missing: missingIn ? Object.fromEntries(byColumn) : missing,
  };
}
