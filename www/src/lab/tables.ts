// Tables of columns: the one shape that every file is read into.
import type { Cell, Columns } from 'wasmboost';
import type { Column, Origin, Row } from '../types';

/** Rows that can be read any number of times. */
export interface Input extends Origin {
  /** The columns in the file's order, which a table loses for names such as "2024". */
  names?: string[];
  /** The rows that could be the header. */
  topRows?: string[][];
  tables(options?: ReadOptions): AsyncIterable<Columns>;
}

export interface ReadOptions {
  /** Columns whose text must not be taken for numbers. */
  verbatim?: string[];
  /** Told the share of the input that has been read, where that is known. */
  onFraction?: (fraction: number) => void;
}

export const rowCount = (table: Columns) => Object.values(table)[0]?.length ?? 0;

export async function firstTable(tables: AsyncIterable<Columns>): Promise<Columns> {
  for await (const table of tables) return table;
  return {};
}

export function cellsOf(table: Columns, name: string): ArrayLike<Cell> {
  return (Object.hasOwn(table, name) && table[name]) || new Array(rowCount(table)).fill(null);
}

export const categoryNames = (columns: readonly Column[]) =>
  columns.filter(({ type }) => type === 'category').map(({ name }) => name);

/** Some rows of some columns. Numbers are packed, which makes them quicker to store and to read. */
export function select(table: Columns, names: string[], rows: number[]): Columns {
  const pick = (cells: ArrayLike<Cell>) => {
    const picked = new Float64Array(rows.length);
    for (let at = 0; at < rows.length; at++) {
      const cell = cells[rows[at] as number] ?? NaN;
      if (typeof cell !== 'number') return rows.map((row) => cells[row]);
      picked[at] = cell;
    }
    return picked;
  };
  return Object.fromEntries(names.map((name) => [name, pick(cellsOf(table, name))]));
}

export function rowOf(table: Columns, row: number): Row {
  return Object.fromEntries(Object.entries(table).map(([name, cells]) => [name, cells[row]]));
}

export function fromRows(rows: readonly Record<string, unknown>[]): Columns {
  const columns = new Map<string, Cell[]>();
  rows.forEach((row, index) => {
    for (const [name, value] of Object.entries(row)) {
      const cells = columns.get(name) ?? new Array<Cell>(rows.length).fill(null);
      cells[index] = value as Cell;
      columns.set(name, cells);
    }
  });
  return Object.fromEntries(columns);
}

/** Lets the worker answer the page. A message, since timers are slowed in a hidden tab. */
export function breathe(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
