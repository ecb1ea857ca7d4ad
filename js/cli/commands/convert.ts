import { type Model, toOnnx } from '../../index.js';
import { command } from '../command.js';
import { usage } from '../failure.js';
import { flag } from '../flags.js';
import { bytes } from '../layout.js';
import { MODEL_FORMATS, modelFlags, modelFormatOf, openModel, openModelOutput } from '../models.js';
import { anyText, choice, probability } from '../values.js';

const PREPARE_FIRST =
  'XGBoost and ONNX need the columns that this model derives. "wasmboost prepare" writes them.';

const description = {
  summary: 'Save a model as an XGBoost or ONNX file',
  synopsis: 'MODEL --out FILE',
  details:
    'Reads a model of wasmboost, XGBoost, LightGBM or CatBoost, and writes it in the format that ' +
    "the output's name ends in: .ubj or .json for XGBoost, or .onnx.",
  examples: ['lightgbm.txt --out model.ubj', 'model.ubj --out model.onnx'],
};

const flags = {
  out: { ...flag('FILE', 'Where to write it, or - for standard output', anyText), short: 'o' },
  to: flag('FORMAT', 'ubj, json or onnx, where the name does not say', choice(...MODEL_FORMATS)),
  threshold: flag('P', 'Choose the positive one of two classes above this', probability),
  opset: flag('N', 'The version of ai.onnx.ml: 1, 3 (the default) or 5', choice('1', '3', '5')),
  ...modelFlags,
};

export const convertCommand = command(description, flags, async ([path, ...others], values) => {
  const { out, to, threshold, opset } = values;
  if (others.length > 0) throw usage('convert takes one model. Name the new file with --out.');
  if (out === undefined) throw usage('Say where to write the model, as in --out model.onnx.');
  const named = modelFormatOf(out);
  const format = to ?? named;
  if (!format) throw usage('End the name in .ubj, .json or .onnx, or give the format with --to.');
  if (named && named !== format) throw usage(`--to is ${format}, but ${out} ends in .${named}.`);
  if (opset && format !== 'onnx') throw usage('--opset applies only to ONNX.');
  if (threshold !== undefined && format === 'onnx') {
    throw usage('An ONNX file gives probabilities, and has no place for --threshold.');
  }

  const loaded = await openModel(path, values);
  const output = openModelOutput(out, format, values.json);
  const model = threshold === undefined ? loaded : loaded.withThreshold(threshold);
  const file =
    format === 'onnx'
      ? await toOnnx(model, { opset: opset && (Number(opset) as 1 | 3 | 5) })
      : model.save({ format });
  await output.write(file);
  output.finish();
  return {
    data: { out: output.path, format, bytes: file.length },
    warnings: [...loaded.warnings, ...(takesOwnColumns(model) ? [] : [PREPARE_FIRST])],
    done: output.path && `Wrote ${output.path} (${bytes(file.length)}).`,
  };
});

/** A column that the trees see otherwise than the user does has another name. */
function takesOwnColumns(model: Model): boolean {
  const own = new Set(model.features.map(({ name }) => name));
  return Object.keys(model.prepare([])).every((name) => own.has(name));
}
