import { invalidData } from '../../input/tables.js';
import type { Cell } from '../../input/tables.js';
import type { Output, Scoring } from './scoring.js';
import type { Feature } from './types.js';

/** At most `count` of a column's values, ascending: frequent categories, or else quantiles. */
export function chooseGrid(column: Float32Array, feature: Feature, count: number): Float32Array {
  const sorted = column.filter((value) => !Number.isNaN(value)).sort();
  if (sorted.length === 0) {
    throw invalidData(`The table has no value of "${feature.name}". Pass the values as grid.`);
  }
  const distinct = (values: Float32Array) => values.filter((value, at) => value !== values[at - 1]);
  const all = distinct(sorted);
  if (all.length <= count) return all;
  if (feature.type === 'category') {
    const counts = new Map<number, number>();
    for (const code of sorted) counts.set(code, (counts.get(code) ?? 0) + 1);
    const frequent = [...counts].sort((a, b) => b[1] - a[1]).slice(0, count);
    return Float32Array.from(frequent, ([code]) => code).sort();
  }
  const quantile = (at: number) => sorted[Math.floor(((at + 0.5) / count) * sorted.length)] ?? NaN;
  return distinct(new Float32Array(count).map((_, at) => quantile(at)));
}

/** A value as the trees see it, in the user's terms. */
export function toCell(value: number, feature: Feature): Cell {
  if (feature.type === 'boolean' && (value === 0 || value === 1)) return value === 1;
  return feature.categories?.[value] ?? value;
}

interface Sweep {
  column: number;
  grid: Float32Array;
  output: Output;
  /** Values that `output` gives for a row. */
  width: number;
  rounds?: number;
}

/** For each value of the grid, the mean output of the rows when all have it in the column. */
export function meanOutputs(scoring: Scoring, sweep: Sweep): Float32Array {
  const { column, grid, output, width, rounds } = sweep;
  if (scoring.rows === 0) throw invalidData('Partial dependence needs at least one row.');
  const sums = new Float64Array(grid.length * width);
  scoring.forEachBatch((batch) => {
    const values = new Float32Array(batch.rows * width);
    grid.forEach((value, point) => {
      batch.loaded.fill(column, value);
      scoring.score(batch, output, rounds, values, 0);
      values.forEach((each, at) => {
        const cell = point * width + (at % width);
        sums[cell] = (sums[cell] ?? 0) + each;
      });
    });
  });
  return Float32Array.from(sums, (sum) => sum / scoring.rows);
}
