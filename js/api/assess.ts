import type { Source } from '../input/index.js';
import type { Dataset } from './dataset.js';
import type { Model } from './model/index.js';
import { type Report, parseReport } from './model/report.js';
import { type EvaluateOptions, judge } from './scoring.js';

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
  return parseReport(await judge('assess', model, source, options));
}
