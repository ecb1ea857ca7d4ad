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
