// A few rows of a file, to try the model on.
import type { Cell } from 'wasmboost';
import { sourceOf } from './recipe';
import type { Choices, TableFile } from './recipe';

export type Row = Record<string, Cell>;

const EXAMPLES = 100;
/** No more of a file is read for them. */
const CELLS_READ = 500_000;
/** Its multiples spread evenly, and unlike a fixed step keep time with no cycle in the rows. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** They are spread evenly, since the first rows of a sorted file are all alike. */
export async function examplesOf(table: TableFile, types?: Choices['types']): Promise<Row[]> {
  const rows: (() => Row)[] = [];
  for await (const part of sourceOf(table, types)) {
    const columns = Object.entries(part);
    const count = columns[0]?.[1].length ?? 0;
    for (let at = 0; at < count; at++) {
      rows.push(() => Object.fromEntries(columns.map(([name, cells]) => [name, cells[at]])));
    }
    if (rows.length * columns.length >= CELLS_READ) break;
  }
  const picked = rows.filter((_, at) => (at * GOLDEN_RATIO) % 1 < EXAMPLES / rows.length);
  return picked.slice(0, EXAMPLES).map((row) => row());
}
