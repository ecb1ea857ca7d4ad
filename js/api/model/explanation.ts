import type { Cell } from '../../input/tables.js';
import { toCell } from './dependence.js';
import { type Core, Scoring } from './scoring.js';
import type { ExplainRowOptions, Explanation, Feature } from './types.js';

/** `RowExplanation` in src/model/explain/row.rs. */
type RowExplanation = Omit<Explanation, 'contributions'> & { shares: number[] };

export function explainRow(core: Core, row: object, options: ExplainRowOptions): Explanation {
  const question = { class: options.class, output: options.output };
  const all = new Scoring(core, [row], options).all('contributions');
  const { shares, ...summary } = core.native.use(
    (loaded) => loaded.explainRow(all, question) as RowExplanation,
  );
  const contributions = core.names.map((feature, column) => ({
    feature,
    value: cellOf(row, feature, column),
    contribution: shares[column] ?? 0,
  }));
  contributions.sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
  return { ...summary, contributions };
}

export function readRow(core: Core, features: readonly Feature[], row: object) {
  const values = new Scoring(core, [row]).firstRow();
  const read = (feature: Feature, column: number): Cell => {
    const isNameless = feature.type === 'text' || (feature.hashed && !feature.categories);
    if (isNameless) return cellOf(row, feature.name, column);
    const value = values[column] ?? NaN;
    if (Number.isNaN(value) || (feature.type === 'category' && value < 0)) return null;
    const cell = toCell(value, feature);
    return feature.type === 'date' ? new Date(cell as number) : cell;
  };
  return Object.fromEntries(features.map((it, column) => [it.name, read(it, column)]));
}

function cellOf(row: object, name: string, column: number): Cell {
  const cells = row as Record<string, Cell>;
  const value = cells[Array.isArray(row) || ArrayBuffer.isView(row) ? column : name];
  const isInherited = value === (Object.prototype as Record<string, unknown>)[name];
  return isInherited || value === Object.prototype ? null : (value ?? null);
}
