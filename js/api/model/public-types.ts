// The types around `Model` that both entries export.

export type {
  CalibrationBin,
  ClassScore,
  ColumnImportance,
  Estimate,
  FutureScores,
  IntervalCoverage,
  MetricScore,
  Report,
  ReportFinding,
  ReportScores,
  ReportSplit,
  Residuals,
  RocPoint,
} from './report.js';
export type {
  CategorySplit,
  LeafNode,
  MissingSplit,
  ThresholdSplit,
  Tree,
  TreeNode,
} from './trees.js';
export type * from './types.js';
export type { WarningOptions } from './warnings.js';
export type { Finding } from '../../protocol/reading.js';
