// The row that the visitor edits. The prediction, its reasons and the path in a tree all follow it.
import { computed, signal } from '@preact/signals';
import { csv, inspect } from 'wasmboost';
import type { Cell, Feature, Model } from 'wasmboost';
import type { Row } from '../examples';
import { spell } from '../format';
import { problemOf } from '../problems';
import type { Problem } from '../problems';
import type { Reading } from '../recipe';
import { examples, rankedFeatures, shown } from './model';

export interface Field {
  feature: Feature;
  text: string;
  /** What the model is given. */
  cell: Cell;
  /** What the model makes of a typed text; null if that is nothing. */
  read?: Cell;
  problem?: Problem;
}

/** The fields say what the model makes of each cell, so its warnings would say nothing new. */
export const QUIET = { onWarning() {} };

const exampleIndex = signal(0);
const typed = signal(new Map<string, string>());

export function showExample(index: number): void {
  [exampleIndex.value, typed.value] = [index, new Map()];
}
export const showNextExample = () => showExample((exampleIndex.value + 1) % examples.value.length);
examples.subscribe(() => showExample(0));
shown.subscribe(() => showExample(0));

export const example = computed(
  () => new Map(Object.entries(examples.value[exampleIndex.value] ?? {})),
);

export function type(name: string, text: string): void {
  typed.value = new Map(typed.value).set(name, text);
}

/** Spells a text that can be read in two ways so that it has only the chosen one. */
export async function settle({ feature, text }: Field, reading: Reading): Promise<void> {
  const file = csv(`cell\n${text}\n`, { ...reading, delimiter: '\t', header: true });
  const { preview } = await inspect(file);
  const cell = preview[0]?.cell;
  type(feature.name, typeof cell === 'number' ? cell.toFixed(4) : spell(cell));
}

function typedField(model: Model, feature: Feature, text: string): Field {
  if (text.trim() === '') return { feature, text, cell: null };
  try {
    const read = model.readRow({ [feature.name]: text })[feature.name];
    // A name that training never saw is passed on, as it would be from a file.
    return {
      feature,
      text,
      read,
      cell: read === null && feature.type !== 'category' ? null : text,
    };
  } catch (thrown) {
    return { feature, text, cell: null, problem: problemOf(thrown) };
  }
}

export const fields = computed((): Field[] => {
  if (!shown.value) return [];
  const { model, run } = shown.value;
  const columns = run.origin?.inspection.columns ?? [];
  const withComma = new Set(columns.filter((it) => it.decimal === ',').map((it) => it.name));
  return rankedFeatures.value.map((feature) => {
    const cell = example.value.get(feature.name) ?? null;
    const text = typed.value.get(feature.name) ?? (typeof cell === 'string' ? cell : undefined);
    if (text !== undefined) return typedField(model, feature, text);
    const spelled = spell(cell, feature.type);
    return {
      feature,
      cell,
      text: withComma.has(feature.name) ? spelled.replace('.', ',') : spelled,
    };
  });
});

export const row = computed((): Row =>
  Object.fromEntries(fields.value.map(({ feature, cell }) => [feature.name, cell])),
);
