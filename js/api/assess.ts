import { runCall } from '../client/call.js';
import { check, checkOptions } from '../common/options.js';
import type { Source } from '../input/index.js';
import { readData } from './data.js';
import { Dataset, refuseReadingOptions, useDataset } from './dataset.js';
import type { Model } from './model/index.js';
import { type Report, parseReport } from './model/report.js';
import { warnOnce } from './model/warnings.js';
import { type EvaluateOptions, evaluateRules } from './scoring.js';
import { snapshot } from './snapshot.js';
import { aModel } from './train-options.js';

/**
 * Reports how good any model is on the rows of a source or a data set, which it should not have
 * learned from. `options.metrics` are measured besides those that suit its objective.
 *
 * @example
 * const { metrics, findings } = await assess(model, csv(file));
 */
export async function assess(
  model: Model,
  source: Source | Dataset,
  options: EvaluateOptions = {},
): Promise<Report> {
  check('The model', model, aModel);
  checkOptions(options, evaluateRules);
  options = snapshot(options);
  if (source instanceof Dataset) refuseReadingOptions(options);
  const { metrics = [], rounds } = options;
  const file = model.save();
  return runCall({ ...options, sources: [source] }, async (call) => {
    const { id, info } =
      source instanceof Dataset
        ? useDataset(call, source)
        : await readData(call, source, options, { reference: file, forScoring: true });
    const report = await call.request('assess', { data: id, model: file, metrics, rounds });
    if (!(source instanceof Dataset)) warnOnce(model, info.findings, options);
    return parseReport(report);
  });
}
