// Asks wasmboost how a CSV file or a sheet is laid out, and which other rows could be its header.
import { inspect } from 'wasmboost';
import type { CsvSource, FileLayout } from 'wasmboost';
import type { HeaderOptions, HeaderRow, TextLayout } from '../types';
import { firstTable } from './tables';

/** How far down a header is looked for, and how far below the one that was found. */
const TOP_ROWS = 20;
const ROWS_BELOW = 2;

/** What is known of the header before the file is read. */
export interface HeaderHint {
  /** The visitor's choice. */
  row?: HeaderRow;
  /** Names that it should hold. */
  names?: string[];
}

type Open = (options?: HeaderOptions) => CsvSource;

export async function describe(format: TextLayout['format'], open: Open, hint: HeaderHint) {
  let layout = await layoutOf(format, open, hint.row);
  const topRows = await namesByRow(open, (layout.headerRow ?? 0) + ROWS_BELOW);
  const fits = (names: string[]) => hint.names?.every((name) => names.includes(name));
  const better = fits(layout.names) ? -1 : topRows.findIndex(fits);
  if (better >= 0) layout = await layoutOf(format, open, better);
  if (layout.headerRow !== null) topRows[layout.headerRow] = layout.names;
  return { layout, names: layout.names, topRows };
}

async function layoutOf(
  format: TextLayout['format'],
  open: Open,
  row: HeaderRow | undefined,
): Promise<TextLayout & { names: string[] }> {
  const options = row === undefined ? undefined : { header: row !== null, skipLines: row ?? 0 };
  const { columns, layout } = await inspect(open(options));
  const { delimiter, encoding, header, skippedLines } = layout as FileLayout;
  return {
    format,
    delimiter,
    encoding,
    decimal: columns.some(({ decimal }) => decimal === ',') ? ',' : '.',
    isDayFirst: columns.some(({ dateOrder }) => dateOrder === 'dmy'),
    headerRow: header ? skippedLines : null,
    names: columns.map(({ name }) => name),
    times: columns.filter(({ type }) => type === 'time').map(({ name }) => name),
    options,
  };
}

/** The names that each row would give as the header; none if it cannot be that. */
async function namesByRow(open: Open, lastRow: number): Promise<string[][]> {
  const rows: string[][] = [];
  for (let skipLines = 0; skipLines <= Math.min(lastRow, TOP_ROWS - 1); skipLines++) {
    const table = await firstTable(open({ header: true, skipLines })).catch(() => ({}));
    rows.push(Object.keys(table));
  }
  // A blank row gives the names of the next.
  return rows.map((names, at) => (names.join() === rows[at + 1]?.join() ? [] : names));
}
