// A model and its report, for people.

import type { Model, Report, ReportScores, ReportSplit } from '../index.js';
import { bar, count, figure, paragraphs, percent, shorten, table, wrap } from './layout.js';
import { reword } from './wording.js';

const MOST_COLUMNS = 10;
const MOST_CLASSES = 20;
/** With more classes, the confusion matrix outgrows a line. */
const MOST_CONFUSED = 6;
const NAME_WIDTH = 32;
const BAR_WIDTH = 24;

/** What `--json` says of a model. */
export function modelData(model: Model) {
  const { objective, labelNames, classes, positiveClass, threshold, rounds, treeCount } = model;
  const features = model.features.map(({ name, type }) => ({ name, type }));
  const { params, origin } = model;
  return {
    objective,
    origin,
    labelNames,
    classes,
    positiveClass,
    threshold,
    rounds,
    treeCount,
    params,
    features,
  };
}

/** The report with its advice in flags. */
export function reportData(report: Report | undefined) {
  const findings = report?.findings.map(({ kind, column, message }) => {
    return { kind, column, message: reword(message) };
  });
  return report && { ...report, findings };
}

export function modelLines(model: Model): string[] {
  const { labelNames, classes, features, treeCount, objective, origin } = model;
  const label = labelNames.map((name) => JSON.stringify(name)).join(', ') || 'its label';
  const kind = classes.length > 0 ? ` (${count(classes.length, 'class', 'classes')})` : '';
  const trees = treeCount > 0 ? `, with ${count(treeCount, 'tree')}` : '';
  const made = origin
    ? `It comes from ${origin.library}, with the objective ${origin.objective}.`
    : `Its objective is ${objective}.`;
  return wrap(
    `The model predicts ${label}${kind} from ${count(features.length, 'column')}${trees}. ${made}`,
  );
}

export function reportLines(report: Report): string[] {
  const { future, intervals, findings } = report;
  const ranges = intervals.map(({ coverage, covered, meanWidth }) => {
    return [`${figure(100 * coverage)}%`, percent(covered), figure(meanWidth)];
  });
  return paragraphs(
    wrap(`Scores on ${count(report.rows, 'row')}${splitWords(report.split)}:`),
    metricLines(report),
    future
      ? wrap(`On the latest ${count(future.rows, 'row')} by "${future.by}", from earlier ones:`)
      : [],
    future ? metricLines(future) : [],
    classLines(report),
    ranges.length > 0 ? table([['Range', 'Labels within', 'Mean width'], ...ranges], 'lr') : [],
    importanceLines(report),
    findings.length > 0
      ? ['Findings:', ...findings.flatMap((it) => wrap(reword(it.message), '- '))]
      : [],
  );
}

function splitWords({ method, folds, by, groupBy }: ReportSplit): string {
  if (method === 'given') return '';
  const order = by === undefined ? '' : ` by "${by}"`;
  const groups = groupBy === undefined ? '' : `, with each "${groupBy}" on one side`;
  const parts = folds > 1 ? `${folds} ${method} folds` : `one ${method} split`;
  return ` that were held out in ${parts}${order}${groups}`;
}

function metricLines({ metrics }: ReportScores): string[] {
  const rows = Object.entries(metrics).map(([name, { value, low, high, constant, skill }]) => [
    name,
    figure(value),
    Number.isNaN(low) ? 'n/a' : `${figure(low)} to ${figure(high)}`,
    figure(constant.value),
    percent(skill),
  ]);
  return table([['Metric', 'Model', '95% range', 'Constant guess', 'Skill'], ...rows], 'lr');
}

function classLines({ classes = [], confusion, positiveClass, threshold }: Report): string[] {
  if (classes.length === 0) return [];
  const matrix = classes.length <= MOST_CONFUSED ? confusion : undefined;
  const chosen = matrix ? classes.map((it) => `as ${shorten(String(it.class), 10)}`) : [];
  const rows = classes
    .slice(0, MOST_CLASSES)
    .map((it, actual) => [
      shorten(String(it.class), NAME_WIDTH),
      figure(it.rows),
      percent(it.recall),
      percent(it.precision),
      ...(matrix?.[actual] ?? []).map(figure),
    ]);
  const lines = table([['Class', 'Rows', 'Recall', 'Precision', ...chosen], ...rows], 'lr');
  if (classes.length > MOST_CLASSES) lines.push(`and ${classes.length - MOST_CLASSES} more`);
  if (threshold === undefined) return lines;
  const name = JSON.stringify(positiveClass);
  return [
    ...lines,
    ...wrap(`${name} is chosen when its probability is above ${figure(threshold)}.`),
  ];
}

function importanceLines({ importance }: Report): string[] {
  const most = importance[0]?.share;
  if (!most) return [];
  const rows = importance
    .slice(0, MOST_COLUMNS)
    .map(({ column, share }) => [
      shorten(column, NAME_WIDTH),
      percent(share),
      bar(share / most, BAR_WIDTH),
    ]);
  const rest = importance.length - rows.length;
  return [
    ...table([['Column', 'Influence', ''], ...rows], 'lrl'),
    ...(rest > 0 ? [`and ${rest} more`] : []),
  ];
}
