// Model files, in and out.

import { type LoadOptions, Model, WasmboostError } from '../index.js';
import { Failure, usage } from './failure.js';
import { type Values, flag, repeated, section } from './flags.js';
import { TABLE_ENDING } from './formats.js';
import { type Input, asFile, openInput } from './input.js';
import { type Output, isStandardOutput, openOutput } from './output.js';
import { choice, jsonObject, names, numberThat } from './values.js';
import { reword } from './wording.js';

export const MODEL_FORMATS = ['ubj', 'json', 'onnx'] as const;
export type ModelFormat = (typeof MODEL_FORMATS)[number];

export const modelFlags = section("What another library's model file does not say", {
  modelFeatures: repeated('A,B', "Its features' names, in order", names),
  modelClasses: repeated('A,B', 'The labels that it knew as 0, 1 and so on', names),
  modelCategories: flag('JSON', 'Names by code, as in {"town": ["Oslo", "Bergen"]}', jsonObject),
  modelMissing: flag(
    'N',
    'The number that meant no value',
    numberThat('a number', Number.isFinite),
  ),
  modelRounds: flag(
    'WHICH',
    'Whether to stop at its best round: best or all',
    choice('best', 'all'),
  ),
});

export async function openModel(
  path: string | undefined,
  values: Values<typeof modelFlags> = {},
): Promise<Model> {
  if (path === undefined) throw usage('Name a model file first.');
  return loadModel(await openInput(path), values);
}

export async function loadModel(
  input: Input,
  values: Values<typeof modelFlags> = {},
): Promise<Model> {
  try {
    return await Model.load(await asFile(input), {
      features: values.modelFeatures,
      classes: values.modelClasses,
      categories: values.modelCategories as LoadOptions['categories'],
      missing: values.modelMissing,
      rounds: values.modelRounds,
    });
  } catch (thrown) {
    if (!(thrown instanceof WasmboostError) || thrown.code !== 'INVALID_MODEL') throw thrown;
    const isTable = TABLE_ENDING.test(input.name);
    const reason = isTable ? 'The model comes before the table.' : reword(thrown.message);
    throw new Failure(thrown.code, `Cannot load ${input.name} as a model. ${reason}`);
  }
}

/** By the ending of a path, which is what XGBoost goes by. */
export function modelFormatOf(path: string): ModelFormat | undefined {
  return MODEL_FORMATS.find((format) => path.toLowerCase().endsWith(`.${format}`));
}

export function openModelOutput(path: string, format: ModelFormat, isJsonAsked = false): Output {
  if (TABLE_ENDING.test(path)) throw usage(`--out is for the model, but ${path} names a table.`);
  if (/\.gz$/i.test(path)) throw usage('A gzipped model could not be loaded. Leave out .gz.');
  if (isStandardOutput(path) && isJsonAsked) {
    throw usage('--json and the model cannot share standard output. Give --out a file.');
  }
  if (isStandardOutput(path) && process.stdout.isTTY && format !== 'json') {
    throw usage('The model is binary, and standard output is a terminal. Give --out a file.');
  }
  return openOutput(path);
}
