// Describes the columns of a file from its first rows.
import { extent, range, rollup } from 'd3-array';
import type { Cell, ColumnType } from 'wasmboost';
import { isMissing, isNested, isPlaceholder, plural, shorten, spell } from '../format';
import type { ColumnProfile, Profile } from '../types';
import { Refusal } from './failure';
import { rowCount } from './tables';
import type { Input } from './tables';

const PREVIEW_ROWS = 20_000;
const PREVIEW_CELLS = 1_000_000;
/** Fewer leave nothing to hold out. */
const FEWEST_ROWS = 10;
const HEAD_ROWS = 8;
const TOP_ROW_LETTERS = 48;
const BARS = 20;
const IDENTIFIER_SHARE = 0.9;
/** With more words than this among its numbers, a column is taken to be meant as text. */
const STRAY_SHARE = 0.1;

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
/** Digits that name something: a leading zero, or too many for a number to hold. */
const CODE = /^(0\d+|\d{16,})$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$/;
const TRUTH = /^(true|false|yes|no|0|1)$/i;

const isNumber = (text: string) => NUMBER.test(text) || /^-?Infinity$/.test(text);

export type Preview = Map<string, Cell[]>;

export async function profileInput(input: Input): Promise<{ profile: Profile; preview: Preview }> {
  const { preview, rows, isComplete } = await readStart(input);
  if (rows < FEWEST_ROWS || preview.size < 2) {
    throw new Refusal(
      `This file has ${plural(rows, 'row')} and ${plural(preview.size, 'column')}.\n` +
        `Choose a table with a header, at least ${FEWEST_ROWS} rows and at least 2 columns.`,
    );
  }
  const columns = [...preview].map(([name, cells]) => profileColumn(name, cells));
  const head = range(HEAD_ROWS).map((row) => [...preview.values()].map((it) => spell(it[row])));
  const { fileName, layout, sample } = input;
  const topRows = (input.topRows ?? []).map((cells) =>
    shorten(cells.filter(Boolean).join(', '), TOP_ROW_LETTERS),
  );
  const profile = { fileName, layout, sample, rows, isComplete, columns, head, topRows };
  return { profile, preview };
}

async function readStart(input: Input) {
  const preview: Preview = new Map(input.names?.map((name) => [name, []]));
  let rows = 0;
  let isComplete = true;
  for await (const table of input.tables()) {
    const affordable = Math.max(Math.floor(PREVIEW_CELLS / Object.keys(table).length), FEWEST_ROWS);
    const room = Math.max(Math.min(PREVIEW_ROWS, affordable) - rows, 0);
    const taken = Math.min(rowCount(table), room);
    for (const [name, cells] of Object.entries(table)) {
      const column = preview.get(name) ?? [];
      for (let row = 0; row < taken; row++) column[rows + row] = cells[row];
      preview.set(name, column);
    }
    rows += taken;
    isComplete = taken === rowCount(table);
    if (!isComplete) break;
  }
  for (const [name, cells] of preview) {
    if (cells.some(isNested)) preview.delete(name);
    else
      preview.set(
        name,
        range(rows).map((row) => cells[row]),
      );
  }
  return { preview, rows, isComplete };
}

function profileColumn(name: string, cells: Cell[]): ColumnProfile {
  const present = presentCells(cells);
  const counts = rollup(present, (same) => same.length, spell);
  const types = possibleTypes([...counts.keys()]);
  const isWords = types.includes('boolean') && present.every((it) => /^[tf]/i.test(spell(it)));
  const ordered = types.find((type) => type === 'number' || type === 'date');
  const isCode = present.some((cell) => typeof cell === 'string' && CODE.test(cell));
  const type = ordered && !isCode ? ordered : isWords ? 'boolean' : 'category';
  return {
    name,
    type,
    types,
    missing: cells.length - present.length,
    distinct: counts.size,
    top: [...counts].sort((a, b) => b[1] - a[1]).slice(0, BARS),
    histogram: ordered && histogram(present.map((cell) => toNumber(cell, ordered))),
    isIdentifier: type === 'category' && counts.size > IDENTIFIER_SHARE * present.length,
    strayWord: strayWord(present.map(spell)),
  };
}

function strayWord(spellings: string[]): string | undefined {
  const words = spellings.filter((text) => !isNumber(text) && !isPlaceholder(text));
  const isMostlyNumbers = spellings.filter(isNumber).length * STRAY_SHARE >= words.length;
  return isMostlyNumbers ? words[0] : undefined;
}

/** "n/a" is a gap among numbers or dates, but may be a category among text. */
function presentCells(cells: Cell[]): Cell[] {
  const filled = cells.filter((cell) => !isMissing(cell));
  const values = filled.filter((cell) => !isPlaceholder(cell));
  if (values.length === 0 || values.length === filled.length) return filled;
  const types = possibleTypes(values.map(spell));
  return types.includes('number') || types.includes('date') ? values : filled;
}

function possibleTypes(spellings: string[]): ColumnType[] {
  const all = (pattern: RegExp) => spellings.every((text) => pattern.test(text));
  const possible = {
    number: spellings.every(isNumber),
    category: true,
    boolean: all(TRUTH),
    date: all(ISO_DATE),
    time: false,
    text: false,
  };
  return (Object.keys(possible) as ColumnType[]).filter((type) => possible[type]);
}

/** NaN for a missing value, or for one that has no order. */
export function toNumber(cell: Cell, type: ColumnType): number {
  if (isMissing(cell) || type === 'category') return NaN;
  if (type === 'boolean') return Number(/^[ty1]/i.test(spell(cell)));
  return type === 'date' && typeof cell === 'string' ? Date.parse(cell) : Number(cell);
}

function histogram(values: number[]): ColumnProfile['histogram'] {
  const finite = values.filter(Number.isFinite);
  const [min, max] = extent(finite);
  if (min === undefined) return undefined;
  // Whole numbers get a bar each where they fit, or the bars would alternate with gaps.
  const bars = finite.every(Number.isInteger) ? Math.min(max - min + 1, BARS) : BARS;
  const counts = new Array<number>(bars).fill(0);
  for (const value of finite) {
    const bar = Math.min(Math.floor((bars * (value - min)) / (max - min || 1)), bars - 1);
    counts[bar] = (counts[bar] ?? 0) + 1;
  }
  return { min, max, counts };
}
