import { runCall } from '../client/call.js';
import { type Rules, check, checkOptions, oneOf } from '../common/options.js';
import type { Model } from './model/index.js';
import { aModel } from './train-options.js';

/** Options of {@link toOnnx}. */
export interface OnnxOptions {
  /** The version of the `ai.onnx.ml` operators; 3 by default. */
  opset?: 1 | 3 | 5;
}

const onnxRules: Rules<OnnxOptions> = { opset: oneOf(1, 3, 5) };

/** The model as an ONNX file. The engine writes it, off your thread. */
export async function toOnnx(model: Model, options: OnnxOptions = {}): Promise<Uint8Array> {
  check('The model', model, aModel);
  checkOptions(options, onnxRules);
  const { opset = 3 } = options;
  return runCall({}, (call) => call.request('exportOnnx', { model: model.save(), opset }));
}
