import { WasmboostError } from '../common/errors.js';
import { checkOptions } from '../common/options.js';
import type { Source } from '../input/index.js';
import type { Report } from '../protocol/messages.js';
import type { Dataset } from './dataset.js';
import { withEstimatorParams } from './estimator-params.js';
import { modelOf, runFit, scoredSets } from './fit.js';
import type { Model } from './model/index.js';
import { snapshot } from './snapshot.js';
import { type TrainOptions, trainRules } from './train-options.js';

/**
 * Trains a model in a worker.
 *
 * @example
 * const model = await train(csv(file), { label: 'species' });
 */
export async function train(source: Source | Dataset, options: TrainOptions = {}): Promise<Model> {
  options = withEstimatorParams(options);
  checkOptions(options, trainRules);
  options = snapshot(options);
  const { params, validation, customMetric, onRound } = options;
  if (options.earlyStoppingRounds !== undefined && validation === undefined) {
    const message = 'earlyStoppingRounds needs validation, such as validation: 0.2.';
    throw new WasmboostError('INVALID_OPTION', message);
  }
  const namesMetric = customMetric !== undefined || params?.eval_metric !== undefined;
  const { trainMetrics = Boolean(onRound) || (namesMetric && validation === undefined) } = options;
  const listener = onRound && {
    name: 'onRound',
    hear(report: Report, stop: () => void) {
      const sets = scoredSets(report).map((set) => [set, Object.fromEntries(report[set])] as const);
      return onRound({ round: report.round, metrics: Object.fromEntries(sets), stop });
    },
  };
  return runFit(source, { ...options, trainMetrics, listener }, async (fit) => {
    const model = modelOf(fit, await fit.call.request('train', fit.request));
    return [model, model.warnings];
  });
}
