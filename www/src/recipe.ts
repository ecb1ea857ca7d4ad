// What the visitor has chosen, and the arguments that wasmboost gets for it. The page and the
// copied code both take them from here, so they cannot differ.
import { csv, json, jsonl } from 'wasmboost';
import type { AutoTrainOptions, ColumnType, CsvOptions, JsonOptions, Params } from 'wasmboost';
import { parquet } from 'wasmboost/parquet';
import { xlsx } from 'wasmboost/xlsx';

/** The name of the function that reads a file. */
export type Reader = 'csv' | 'xlsx' | 'json' | 'jsonl' | 'parquet';

/** The options of the reader that the visitor has set. */
export interface Reading extends Omit<CsvOptions, 'header' | 'types'>, JsonOptions {
  header?: boolean;
  sheet?: string;
}

export interface TableFile {
  file: File;
  reader: Reader;
  reading: Reading;
}

/** What the columns are for. */
export interface Choices {
  label?: string;
  positiveClass?: string;
  ignore: string[];
  types: Record<string, ColumnType>;
  missing: string[];
  orderBy?: string;
  groupBy?: string;
}

export interface Settings {
  effort: NonNullable<AutoTrainOptions['effort']>;
  derivesColumns: boolean;
  params: Params;
  memoryLimit: number;
  keepsFile: boolean;
}

/** All that it takes to make a model again, but for the rows. */
export interface Recipe extends Omit<TableFile, 'file'> {
  fileName: string;
  /** Tells the file from a later one of its name. */
  fileId: string;
  choices: Choices;
  settings: Settings;
}

export const NO_CHOICES: Choices = { ignore: [], types: {}, missing: [] };

export const DEFAULT_SETTINGS: Settings = {
  effort: 'balanced',
  derivesColumns: true,
  params: {},
  memoryLimit: 256 * 2 ** 20,
  keepsFile: true,
};

export const fileIdOf = ({ name, size, lastModified }: File) => `${size} ${lastModified} ${name}`;

export function sourceOf({ file, reader, reading }: TableFile, types?: Choices['types']) {
  if (reader === 'parquet') return parquet(file);
  if (reader === 'jsonl') return jsonl(file);
  if (reader === 'json') return json(file, reading);
  return { csv, xlsx }[reader](file, { ...reading, types });
}

export function columnOptions({ label, ignore, types, missing, groupBy }: Choices) {
  const others = ignore.filter((name) => name !== label && name !== groupBy);
  return withoutBlanks({ label, ignore: others, types, missing });
}

/** The options of `autoTrain` that shape the model. */
export function trainingOptions({ choices, settings }: Pick<Recipe, 'choices' | 'settings'>) {
  return withoutBlanks({
    ...columnOptions(choices),
    positiveClass: choices.positiveClass,
    effort: settings.effort,
    folds: withoutBlanks({ by: choices.orderBy, groupBy: choices.groupBy }),
    prepare: settings.derivesColumns ? undefined : false,
    params: settings.params,
  });
}

/** Leaves out what is undefined or empty. */
export function withoutBlanks<Options extends object>(options: Options): Partial<Options> {
  const isBlank = (value: unknown) =>
    value === undefined || (value instanceof Object && Object.keys(value).length === 0);
  const given = Object.entries(options).filter(([, value]) => !isBlank(value));
  return Object.fromEntries(given) as Partial<Options>;
}
