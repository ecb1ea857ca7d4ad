import type { Feature } from './types.js';

/** What every node has. */
export interface NodeBase {
  /** Its index in the tree, as `predict` gives it with `output: 'leaf'`. */
  id: number;
  /** The sum of the hessians of the training rows that reached it. */
  cover: number;
}

/** The end of a path. */
export interface LeafNode extends NodeBase {
  /** Tells a leaf from the splits. */
  kind: 'leaf';
  /** What it adds to the margin, before the tree's weight. A vector leaf has one for each output. */
  value: number | number[];
}

/** What every split has. */
export interface SplitBase extends NodeBase {
  /** The name of the feature that it tests. */
  feature: string;
  /** How much it lowered the loss. */
  gain: number;
  /** Where a missing value goes, and with it a category that training never saw. */
  missing: 'left' | 'right';
  /** The first child. */
  left: TreeNode;
  /** The second child. */
  right: TreeNode;
}

/** A split on a number, a boolean (0 or 1) or a date (milliseconds). */
export interface ThresholdSplit extends SplitBase {
  /** Tells this from the other nodes. */
  kind: 'threshold';
  /** A value goes left if it is below this, once both have lost any `offset` and are rounded by `Math.fround`. */
  threshold: number;
}

/** A split on a set of categories. */
export interface CategorySplit extends SplitBase {
  /** Tells this from the other nodes. */
  kind: 'categories';
  /** These go right, and the others left. They are codes where the model has no names. */
  categories: (string | number)[];
}

/** A split that sends missing values left and all others right. */
export interface MissingSplit extends SplitBase {
  /** Tells this from the other nodes. */
  kind: 'missing';
}

/** A node of a {@link Tree}. */
export type TreeNode = LeafNode | ThresholdSplit | CategorySplit | MissingSplit;

/** One tree as plain objects, for drawing. */
export interface Tree {
  /** The round that grew it, from 0. */
  round: number;
  /** The index of the output that it adds to; `null` if its leaves are vectors. */
  output: number | null;
  /** The factor on its leaves: 1, except with DART. */
  weight: number;
  /** The margin of each output before any tree, for a row without a base margin. */
  intercepts: number[];
  /** The node where every row starts. */
  root: TreeNode;
}

interface FlatSplit extends NodeBase {
  gain: number;
  column: number;
  missingLeft: boolean;
  left: number;
  right: number;
  condition: number | number[];
}

/** @internal `FlatTree` in src/model/describe.rs. Parents come before their children. */
export interface FlatTree {
  round: number;
  output?: number;
  weight: number;
  intercepts: number[];
  nodes: (Omit<LeafNode, 'kind'> | FlatSplit)[];
}

/** @internal */
export function nestTree(flat: FlatTree, features: readonly Feature[]): Tree {
  const { round, output = null, weight, intercepts, nodes } = flat;
  const built = new Map<number, TreeNode>();
  const nodeOf = (id: number) => built.get(id) as TreeNode;
  for (const node of nodes.reverse()) {
    if ('value' in node) {
      built.set(node.id, { kind: 'leaf', ...node });
      continue;
    }
    const { column, missingLeft, condition, left, right, ...statistics } = node;
    const feature = features[column] as Feature;
    built.set(node.id, {
      ...describeTest(condition, missingLeft, feature),
      ...statistics,
      feature: feature.name,
      missing: missingLeft ? 'left' : 'right',
      left: nodeOf(left),
      right: nodeOf(right),
    });
  }
  return { round, output, weight, intercepts, root: nodeOf(0) };
}

/** @internal `prepared_name` in src/table/schema.rs. */
export function nameInFile({ name, offset }: Feature): string {
  return offset === undefined ? name : `${name} ${offset < 0 ? '+' : '-'} ${Math.abs(offset)}`;
}

function describeTest(condition: number | number[], missingLeft: boolean, feature: Feature) {
  if (typeof condition !== 'number') {
    const categories = condition.map((code) => feature.categories?.[code] ?? code);
    return { kind: 'categories', categories } as const;
  }
  if (condition === -Infinity && missingLeft) return { kind: 'missing' } as const;
  return { kind: 'threshold', threshold: condition + (feature.offset ?? 0) } as const;
}
