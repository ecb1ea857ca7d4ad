import { trainingOptions } from '../recipe';
import type { Reading, Recipe } from '../recipe';
import { shellWord } from './literals';

const flag = (name: string, value?: string | number) =>
  value === undefined ? [] : [`--${name}=${value}`];

/** A name that starts with a dash would be taken for a flag. */
export const pathOf = (fileName: string) => (fileName.startsWith('-') ? `./${fileName}` : fileName);

export function readingFlags(reading: Reading): string[] {
  const { delimiter, quote, header } = reading;
  return [
    ...flag('sheet', reading.sheet),
    ...flag('json-path', reading.path),
    ...flag('delimiter', delimiter === '\t' ? 'tab' : delimiter),
    ...flag('quote', quote === false ? 'none' : quote),
    ...(header === undefined ? [] : [header ? '--header' : '--no-header']),
    ...flag('skip-lines', reading.skipLines),
    ...flag('decimal', reading.decimal),
    ...flag('date-order', reading.dateOrder),
    ...flag('encoding', reading.encoding),
  ];
}

/** Trains the page's model again, byte for byte. */
export function command(recipe: Recipe, threshold?: number): string {
  const options = trainingOptions(recipe);
  const { ignore = [], types = {}, missing = [], folds, params } = options;
  const flags = [
    ...readingFlags(recipe.reading),
    ...flag('label', options.label),
    ...flag('positive-class', options.positiveClass),
    ...ignore.flatMap((name) => flag('ignore', name.replaceAll(',', '\\,'))),
    ...Object.entries(types).flatMap(([name, type]) => flag('type', `${name}=${type}`)),
    ...missing.flatMap((word) => flag('missing', word)),
    ...flag('effort', options.effort),
    ...flag('order-by', folds?.by),
    ...flag('group-by', folds?.groupBy),
    ...(options.prepare === false ? ['--no-prepare'] : []),
    ...flag('auto-params', params && JSON.stringify(params)),
    ...flag('with-threshold', threshold),
    '--out=model.ubj',
  ];
  const start = `npx wasmboost train ${shellWord(pathOf(recipe.fileName))}`;
  return `${[start, ...flags.map(shellWord)].join(' \\\n  ')}\n`;
}
