// The synchronous way in, for `Model.predict`. It ships in the predict entry.

import { isNumberArray } from './batch.js';
import type { Batch } from './batch.js';
import { BatchBuilder, Keys } from './builder.js';
import { slicesOf } from './slices.js';
import { readingRows } from './tables.js';
import type { Table } from './tables.js';
import { viewOf } from './views.js';
import type { ColumnFilter, RecordsView, View } from './views.js';

/** A table as consecutive batches. They may view the caller's arrays. */
export interface PackedTable {
  rows: number;
  batches: Iterable<Batch>;
}

const selections = new WeakMap<readonly string[], { keys: Keys; wanted: ColumnFilter }>();

/** Packs the columns that a model `needs`. Pass the same array each time: work on it is remembered. */
export function packTable(table: Table, needs: readonly string[]): PackedTable {
  let selection = selections.get(needs);
  if (!selection) {
    selection = { keys: new Keys([...needs], true), wanted: new Set(needs) };
    selections.set(needs, selection);
  }
  const view = viewOf(table, -1, selection.wanted);
  const { baseMargin } = view.rowValues;
  view.rowValues = baseMargin ? { baseMargin } : {};
  const keys = view.form === 'records' ? keysOf(view, selection.keys) : selection.keys;
  return { rows: view.rows, batches: batchesOf(view, keys) };
}

/** Where the first row lacks a needed key, another key may spell it differently, so all go along. */
function keysOf({ records }: RecordsView, needed: Keys): Keys {
  const first = Object(records[0]) as object;
  const isPresent = (name: string) => name in first;
  if (readingRows(() => needed.names.every(isPresent))) return needed;
  const keys = new Keys([], true);
  for (const name of readingRows(() => needed.names.filter(isPresent))) keys.columnOf(name, -1);
  for (const record of records) keys.learn(record);
  const found = new Set(keys.names);
  return needed.names.every((name) => found.has(name)) ? needed : keys;
}

function* batchesOf(view: View, keys: Keys): Generator<Batch> {
  if (
    view.form !== 'records' &&
    view.matrix &&
    (!view.write || isNumberArray(view.matrix.values))
  ) {
    yield* slicesOf(view, view.matrix, false);
    return;
  }
  for (let row = 0; row < view.rows;) {
    const builder = new BatchBuilder(view, keys, view.rows - row);
    row = builder.add(view, row);
    yield builder.finish();
  }
}
