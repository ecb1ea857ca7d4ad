// The types around `Model` that both entries export.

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
