import { type MetricName, assess } from '../../index.js';
import { targetFlags, targetOptions } from '../columns.js';
import { command } from '../command.js';
import { flag, repeated } from '../flags.js';
import { openInputs } from '../input.js';
import { paragraphs } from '../layout.js';
import { modelFlags, openModel } from '../models.js';
import { progressBar } from '../progress.js';
import { modelLines, reportData, reportLines } from '../report.js';
import { checkFileFlags, fileFlags, sourceOf } from '../sources.js';
import { names, probability } from '../values.js';

const description = {
  summary: 'Report how good a model is on labelled rows',
  synopsis: 'MODEL [FILE...]',
  details:
    'Scores a model against the labels of rows that it did not learn from, beside a constant ' +
    'guess. Labels, weights and groups are in the columns of training, unless flags name others.',
  examples: ['model.ubj march.csv', 'xgboost.json test.parquet --label y --metric auc --json'],
};

const flags = {
  metric: repeated('A,B', 'Metrics to add to those that suit the objective', names),
  threshold: flag('P', 'Choose the positive one of two classes above this', probability),
  ...targetFlags,
  ...fileFlags,
  ...modelFlags,
};

export const evaluateCommand = command(description, flags, async ([path, ...paths], values) => {
  const loaded = await openModel(path, values);
  const model = values.threshold === undefined ? loaded : loaded.withThreshold(values.threshold);
  const inputs = await openInputs(paths);
  checkFileFlags(inputs, values);
  const warnings = [...loaded.warnings];
  const report = await assess(model, await sourceOf(inputs, values), {
    ...targetOptions(values),
    metrics: values.metric as MetricName[] | undefined,
    onWarning: ({ message }) => warnings.push(message),
    onProgress: progressBar(values.quiet),
  });
  return {
    data: { report: reportData(report) },
    lines: paragraphs(modelLines(model), reportLines(report)),
    warnings,
  };
});
