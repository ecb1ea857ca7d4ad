import type { Advice } from '../../common/errors.js';
import type { Label } from './types.js';

/** A figure and its uncertainty. What the rows leave undefined is `NaN`. */
export interface Estimate {
  /** On the scored rows. */
  readonly value: number;
  /** How much it would vary among other sets of as many rows. */
  readonly standardError: number;
  /** The lower end of a 95% range. */
  readonly low: number;
  /** The upper end. */
  readonly high: number;
}

/** A metric of the model, beside that of a guess that knows no feature. */
export interface MetricScore extends Estimate {
  /** False for a loss. */
  readonly higherIsBetter: boolean;
  /** The same metric for the constant guess. */
  readonly constant: Estimate;
  /** By how much the model is better. If `low` is above 0, that is more than luck. */
  readonly gain: Estimate;
  /** 0 for the constant guess and 1 for a perfect model. `NaN` for a `-nloglik` metric. */
  readonly skill: number;
}

/** How the scored rows were kept from the model. */
export interface ReportSplit {
  /** `'given'` for rows of the caller's choice. */
  readonly method: 'stratified' | 'random' | 'ordered' | 'given';
  /** How many folds were scored; 0 for given rows. */
  readonly folds: number;
  /** The column that ordered the rows. */
  readonly by?: string;
  /** What was left out between the training rows and the scored ones. */
  readonly gap?: number;
  /** The column whose groups were kept whole. */
  readonly groupBy?: string;
}

/** How well one class is found. */
export interface ClassScore {
  /** As it is in the labels. */
  readonly class: Label;
  /** How many scored rows are of it. */
  readonly rows: number;
  /** Of the rows that it was chosen for, the share that are of it; 0 if there are none. */
  readonly precision: number;
  /** Of its rows, the share that it was chosen for. */
  readonly recall: number;
  /** The harmonic mean of the two. */
  readonly f1: number;
}

/** What one threshold leads to. */
export interface RocPoint {
  /** For `model.withThreshold`. */
  readonly threshold: number;
  /** The share of the other class that is called positive. */
  readonly falsePositiveRate: number;
  /** The share of the positive class that is found: its recall. */
  readonly truePositiveRate: number;
  /** Of the rows called positive, the share that are. */
  readonly precision: number;
}

/** Rows with similar predictions. In a well calibrated model, the two means are close. */
export interface CalibrationBin {
  /** How many rows these are. */
  readonly rows: number;
  /** The mean prediction, or the mean probability of the positive class or of the chosen one. */
  readonly predicted: number;
  /** The mean label, or the share of rows that are of that class. */
  readonly observed: number;
}

/** Labels less predictions. */
export interface Residuals {
  /** Above 0 if the model predicts too little. */
  readonly mean: number;
  /** At levels from 0.01 to 0.99. */
  readonly quantiles: readonly { readonly level: number; readonly value: number }[];
  /** Equal bars from the first quantile to the last, each with its share of all rows. */
  readonly histogram: readonly {
    readonly from: number;
    readonly to: number;
    readonly share: number;
  }[];
}

/** How the ranges of `model.interval` did. */
export interface IntervalCoverage {
  /** As asked for. */
  readonly coverage: number;
  /** The share of rows whose label was within its range. */
  readonly covered: number;
  /** In the label's units. */
  readonly meanWidth: number;
}

/** How much a column moves the predictions. */
export interface ColumnImportance {
  /** Its name in the table. */
  readonly column: string;
  /** Its mean absolute SHAP value, in the units of the margin. */
  readonly value: number;
  /** Of the sum over all columns. */
  readonly share: number;
}

/** Something to know before trusting the figures. */
export interface ReportFinding {
  /** What it is about. */
  readonly kind:
    'leak' | 'repeatedRows' | 'repeatedIds' | 'noSkill' | 'rareClass' | 'future' | 'note';
  /** The column at issue, if there is one. */
  readonly column?: string;
  /** In plain words, with what to do. */
  readonly message: string;
  /** The part of `message` that names an option. */
  readonly advice?: Advice;
}

/** Metrics on some rows. */
export interface ReportScores {
  /** How many rows were scored. */
  readonly rows: number;
  /** The value of the objective's own metric. */
  readonly loss: number;
  /** By name, the objective's own first. */
  readonly metrics: Readonly<Record<string, MetricScore>>;
}

/** The scores of the latest rows, from a fit on the earlier ones. */
export interface FutureScores extends ReportScores {
  /** The date column that ordered them. */
  readonly by: string;
}

/** How good a model is. It holds summaries, never rows, and lacks what does not apply. */
export interface Report extends ReportScores {
  /** The name of the objective's own metric. */
  readonly metric: string;
  /** Where the scored rows came from. */
  readonly split: ReportSplit;
  /** Of two classes, the one that the metrics, curves and threshold speak of. */
  readonly positiveClass?: Label;
  /** That class is chosen when its probability is above this. */
  readonly threshold?: number;
  /** In the order of `model.classes`. */
  readonly classes?: readonly ClassScore[];
  /** `confusion[actual][chosen]` is a count of rows, or their weight. For up to 100 classes. */
  readonly confusion?: readonly (readonly number[])[];
  /** For two classes: about a hundred thresholds at most, the highest first. */
  readonly roc?: readonly RocPoint[];
  /** Up to ten bins, by rising prediction. */
  readonly calibration?: readonly CalibrationBin[];
  /** For a regression of one label. */
  readonly residuals?: Residuals;
  /** Empty for a model without ranges. */
  readonly intervals: readonly IntervalCoverage[];
  /** The largest first. */
  readonly importance: readonly ColumnImportance[];
  /** The gravest first. */
  readonly findings: readonly ReportFinding[];
  /** Where the table has a date and the split ignored it. This is what to expect of later rows. */
  readonly future?: FutureScores;
}

/** @internal JSON has no `NaN`, and a report has no other use for `null`. */
export function parseReport(json: string): Report {
  return JSON.parse(json, (_, value: unknown) => value ?? NaN) as Report;
}
