import { WasmboostError, callbackFailed } from '../common/errors.js';
import { isPromise } from '../common/kinds.js';
import { show } from '../common/options.js';
import type { CustomMetric, Derivatives, Targets, TrainOptions } from './train-options.js';
import type { Call } from '../client/call.js';
import { Moved } from '../protocol/channel.js';
import type { Scored, FitRequest } from '../protocol/messages.js';

// These callbacks run while their data set is taken. One that awaited another call on the same data
// set would wait for ever, so a promise is refused.

export function exposeObjective(call: Call, objective: Required<TrainOptions>['customObjective']) {
  return call.expose((scored: Scored) => {
    const count = scored[0].length;
    const result = run('customObjective', objective, scored) as Partial<Derivatives> | undefined;
    const arrays = (['gradient', 'hessian'] as const).map((name) => {
      const values = result?.[name];
      if (values?.length === count && typeof values[0] === 'number')
        return Float32Array.from(values);
      throw new WasmboostError(
        'CALLBACK_FAILED',
        `customObjective must return a ${name} of ${count} numbers, one for each margin.`,
      );
    });
    return new Moved(
      arrays,
      arrays.map((array) => array.buffer),
    );
  });
}

export function exposeMetric(call: Call, metric: CustomMetric): FitRequest['metric'] {
  const callback = call.expose((scored: Scored) => {
    const value = run('customMetric.evaluate', metric.evaluate.bind(metric), scored);
    if (typeof value === 'number') return value;
    const message = `customMetric.evaluate must return a number, not ${show(value)}.`;
    throw new WasmboostError('CALLBACK_FAILED', message);
  });
  return { name: metric.name, maximize: metric.maximize, callback };
}

function run(
  name: string,
  callback: (values: Float32Array, targets: Targets) => unknown,
  [values, label, weight]: Scored,
): unknown {
  let result: unknown;
  try {
    result = callback(values, weight.length > 0 ? { label, weight } : { label });
  } catch (thrown) {
    throw callbackFailed(name, thrown);
  }
  if (!isPromise(result)) return result;
  result.catch(() => {});
  throw new WasmboostError('CALLBACK_FAILED', `${name} returned a promise. It must not be async.`);
}
