// A tree as nested lists, so that every question can be read in full on any screen.
import { ChevronRightIcon } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Feature, Tree, TreeNode } from 'wasmboost';
import { formatNumber, formatSigned, roundestMoment, spell } from '../../format';

type Split = Exclude<TreeNode, { kind: 'leaf' }>;
type Side = 'left' | 'right';

interface View {
  features: readonly Feature[];
  weight: number;
  /** Which value of a vector leaf to show. */
  output: number;
  /** The ids of the nodes that the row passes. */
  path: Set<number>;
}

/** Without recursion, since a tree from a file may have any depth. */
function splitsOf(root: Split): Split[] {
  const splits = [root];
  for (const { left, right } of splits) {
    splits.push(...[left, right].filter((node) => node.kind !== 'leaf'));
  }
  return splits;
}

function pathTo(root: Split, leaf?: number): Set<number> {
  const parents = new Map<number, number>();
  for (const { id, left, right } of splitsOf(root)) parents.set(left.id, id).set(right.id, id);
  const path = new Set<number>();
  for (let id = leaf; id !== undefined; id = parents.get(id)) path.add(id);
  return path;
}

function floatBefore(value: number): number {
  const [bits = 0] = new Int32Array(Float32Array.of(value).buffer);
  return new Float32Array(Int32Array.of(bits - Math.sign(value)).buffer)[0] ?? NaN;
}

/** What holds for the values that go left, and for those that go right. */
function comparisons(threshold: number, feature?: Feature): [string, string] {
  const below = (value: string): [string, string] => [`is below ${value}`, `is ${value} or more`];
  // A derived column's digits are nobody's own, so a few are enough.
  if (!feature) return below(formatNumber(threshold));
  const { type, offset } = feature;
  if (type === 'boolean' && threshold > 0 && threshold <= 1) return ['is false', 'is true'];
  // With an offset, a threshold is finer than a 32-bit float.
  const isCoarse = offset === undefined;
  if (type === 'date') {
    const moment = spell(isCoarse ? roundestMoment(threshold) : threshold, type);
    return [`is before ${moment}`, `is ${moment} or later`];
  }
  // Other libraries ask for "at most 7.5", which becomes "below 7.5000005" in an XGBoost file.
  const [value, most] = [spell(threshold, type), spell(floatBefore(threshold), type)];
  const isAtMost = isCoarse && most.length + 1 < value.length;
  return isAtMost ? [`is ${most} or less`, `is above ${most}`] : below(value);
}

/** What holds for the rows that take one side of a split. */
function condition(split: Split, side: Side, features: readonly Feature[]): string {
  const at = side === 'left' ? 0 : 1;
  if (split.kind === 'missing') return at === 0 ? 'is missing' : 'has a value';
  const orMissing = split.missing === side ? ', or missing' : '';
  if (split.kind === 'categories') {
    const verbs = split.categories.length > 1 ? ['is none of', 'is one of'] : ['is not', 'is'];
    return `${verbs[at]} ${split.categories.join(', ')}${orMissing}`;
  }
  const feature = features.find(({ name }) => name === split.feature);
  return comparisons(split.threshold, feature)[at] + orMissing;
}

interface OutlineProps {
  tree: Tree;
  output: number;
  features: readonly Feature[];
  leaf?: number;
}

export function Outline({ tree, output, features, leaf }: OutlineProps) {
  const { root, weight } = tree;
  const own = new Set(features.map(({ name }) => name));
  if (root.kind === 'leaf')
    return <p>This tree asks nothing, and adds {added(root.value, { weight, output })}.</p>;
  return (
    <div class="tree">
      <Branches split={root} view={{ features, weight, output, path: pathTo(root, leaf) }} />
      {splitsOf(root).some(({ feature }) => !own.has(feature)) && (
        <p class="note">
          Some of these columns are derived from yours. For example, <i>label mean(town)</i> would
          be the usual answer among other rows of the same town.
        </p>
      )}
    </div>
  );
}

const added = (value: number | number[], { weight, output }: Pick<View, 'weight' | 'output'>) =>
  formatSigned(weight * (Array.isArray(value) ? (value[output] ?? NaN) : value));

function Branches({ split, view }: { split: Split; view: View }) {
  // The row's own side comes last, so that its path reads downwards without a gap.
  const sides: Side[] = view.path.has(split.left.id) ? ['right', 'left'] : ['left', 'right'];
  return (
    <ul>
      {sides.map((side) => (
        <Branch
          key={`${side} ${view.path.has(split[side].id)}`}
          split={split}
          side={side}
          view={view}
        />
      ))}
    </ul>
  );
}

function Branch({ split, side, view }: { split: Split; side: Side; view: View }) {
  const node = split[side];
  const isTaken = view.path.has(node.id);
  const [isOpen, setIsOpen] = useState(isTaken);
  const question = (
    <span>
      {isTaken && <span class="visually-hidden">This row: </span>}
      <strong>{split.feature}</strong> {condition(split, side, view.features)}{' '}
      {node.kind === 'leaf' && (
        <span class={isTaken ? 'badge accent' : 'badge'}>adds {added(node.value, view)}</span>
      )}
    </span>
  );
  return (
    <li class={isTaken ? 'taken' : undefined}>
      {node.kind === 'leaf' ? (
        <p class="branch leaf">{question}</p>
      ) : (
        <button class="branch" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <ChevronRightIcon size={14} />
          {question}
        </button>
      )}
      {node.kind !== 'leaf' && isOpen && <Branches split={node} view={view} />}
    </li>
  );
}
