// What to call each of a model's outputs.
import type { Model } from 'wasmboost';

export const hasOutputPerClass = ({ objective }: Model) => objective.startsWith('multi:');

export function outputName(model: Model, output: number): string {
  const { classes, labelNames, outputs } = model;
  const names = hasOutputPerClass(model) ? classes : labelNames;
  return names.length === outputs ? String(names[output]) : `Output ${output + 1}`;
}

export const outputOptions = (model: Model) =>
  Array.from({ length: model.outputs }, (_, at) => [at, outputName(model, at)] as const);
