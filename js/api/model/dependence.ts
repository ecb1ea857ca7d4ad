import { WasmboostError } from '../../common/errors.js';
import { show } from '../../common/options.js';
import { didYouMean } from '../../common/suggest.js';
import { invalidData } from '../../input/tables.js';
import type { Cell, Table } from '../../input/tables.js';
import type { Description } from './description.js';
import { type Core, type Output, Scoring } from './scoring.js';
import type { Feature, PartialDependence, PartialDependenceOptions } from './types.js';

const DEFAULT_GRID = 20;

export function partialDependence(
  core: Core,
  { features, averagedOutput }: Description,
  table: Table,
  options: PartialDependenceOptions & { feature: string },
): PartialDependence {
  const { feature, grid: wanted = DEFAULT_GRID } = options;
  const column = core.names.indexOf(feature);
  const described = features[column];
  if (!described) {
    const hint = didYouMean(String(feature), core.names);
    throw new WasmboostError('INVALID_OPTION', `The model has no feature ${show(feature)}.${hint}`);
  }
  const isChosen = typeof wanted === 'number';
  const rows = isChosen ? table : wanted.map((value) => ({ [feature]: value }));
  const values = new Scoring(core, rows).column(column);
  const grid = isChosen
    ? core.native.use((loaded) => loaded.grid(column, values.sort(), wanted))
    : values;
  const texts = described.type === 'text' && !isChosen ? wanted.map(String) : [];
  const output = options.output === 'margin' ? 'margin' : averagedOutput;
  const scoring = new Scoring(core, table, options);
  return {
    values: isChosen ? [...grid].map((value) => toCell(value, described)) : [...wanted],
    mean: meanOutputs(scoring, { column, grid, texts, output, width: core.outputs }),
  };
}

/** A value as it was read, in the user's terms. */
export function toCell(value: number, feature: Feature): Cell {
  if (feature.type === 'boolean' && (value === 0 || value === 1)) return value === 1;
  return feature.categories?.[value] ?? value + (feature.offset ?? 0);
}

interface Sweep {
  column: number;
  grid: Float64Array;
  /** The grid as it was written, for free text. */
  texts: string[];
  output: Output;
  /** Values that `output` gives for a row. */
  width: number;
}

/** For each value of the grid, the mean output of the rows when all have it in the column. */
function meanOutputs(scoring: Scoring, sweep: Sweep): Float32Array {
  const { column, grid, texts, output, width } = sweep;
  if (scoring.rows === 0) throw invalidData('Partial dependence needs at least one row.');
  const sums = new Float64Array(grid.length * width);
  scoring.forEach((batch) => {
    const values = new Float32Array(batch.rows * width);
    grid.forEach((value, point) => {
      batch.loaded.fill(column, value, texts[point] ?? '');
      scoring.score(batch, output, values, 0);
      values.forEach((each, at) => {
        const cell = point * width + (at % width);
        sums[cell] = (sums[cell] ?? 0) + each;
      });
    });
  });
  return Float32Array.from(sums, (sum) => sum / scoring.rows);
}
