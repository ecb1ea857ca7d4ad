import type { Dataset } from './dataset.js';
import { type Call, runCall } from '../client/call.js';
import { startWasm } from './model/native.js';
import { Trainer, scoredSets } from './trainer.js';
import { openTrainingData } from './training-data.js';
import { WasmboostError } from '../common/errors.js';
import type { Source } from '../input/index.js';
import type { Model } from './model/index.js';
import { checkOptions } from '../common/options.js';
import { snapshot } from './snapshot.js';
import { type TrainOptions, trainRules } from './train-options.js';

/** Without `onRound`, the worker runs rounds for this long before it hears from the caller. */
const STRIDE_MS = 100;

/**
 * Trains a model in a worker.
 *
 * @example
 * const model = await train(csv(file), { label: 'species' });
 */
export async function train(source: Source | Dataset, options: TrainOptions = {}): Promise<Model> {
  checkOptions(options, trainRules);
  options = snapshot(options);
  const deadline = performance.now() + (options.timeLimitMs ?? Infinity);
  const { params, validation, customMetric, onRound } = options;
  if (options.earlyStoppingRounds !== undefined && validation === undefined) {
    const message = 'earlyStoppingRounds needs validation, such as validation: 0.2.';
    throw new WasmboostError('INVALID_OPTION', message);
  }
  const namesMetric = customMetric !== undefined || params?.eval_metric !== undefined;
  const { trainMetrics = Boolean(onRound) || (namesMetric && validation === undefined) } = options;
  return runCall({ ...options, sources: [source, validation] }, async (call) => {
    const opening = openTrainingData(call, source, options);
    const [rows] = await Promise.all([opening, startWasm()]);
    const trainer = await Trainer.start(call, rows, { ...options, trainMetrics });
    await runRounds(call, trainer, options, deadline);
    return trainer.finish();
  });
}

async function runRounds(call: Call, trainer: Trainer, options: TrainOptions, deadline: number) {
  const { onRound, stopSignal } = options;
  let stopped = false;
  const stop = () => void (stopped = true);
  while (!trainer.done && !stopped && !stopSignal?.aborted) {
    const budgetMs = Math.min(STRIDE_MS, deadline - performance.now());
    const [report] = await trainer.advance(onRound ? 1 : Infinity, budgetMs);
    if (onRound && report) {
      const sets = scoredSets(report).map((set) => [set, Object.fromEntries(report[set])] as const);
      const event = { round: report.round, metrics: Object.fromEntries(sets), stop };
      await call.callUser('onRound', () => onRound(event));
    }
    if (performance.now() >= deadline) stop();
  }
}
