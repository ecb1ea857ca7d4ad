// Chooses a sheet and writes it as CSV, whose reader knows titles, units, totals and footnotes.

import { WasmboostError } from '../../common/errors.js';
import { show } from '../../common/options.js';
import { didYouMean } from '../../common/suggest.js';
import { invalidData } from '../tables.js';
import { findMerges, readSheet } from './sheet.js';
import type { SheetRow } from './sheet.js';
import type { Sheet, Workbook } from './workbook.js';

export { openWorkbook } from './workbook.js';

/** The rows that say whether a sheet has a table, and how wide it is. */
const HEAD_ROWS = 1000;
/** Fewer rows of two cells may be a cover's "Author" and "Date". */
const NARROW_TABLE_ROWS = 10;
const CHUNK_LENGTH = 1 << 16;

/** Tests of the counts of filled cells in a sheet's rows, from the most convincing down. */
const TABLE_TESTS: ((filled: number[]) => boolean)[] = [
  (filled) => rowsWith(3, filled) >= 2 || rowsWith(2, filled) >= NARROW_TABLE_ROWS,
  (filled) => rowsWith(2, filled) >= 2,
  (filled) => filled.length > 0,
];

function rowsWith(cells: number, filled: number[]): number {
  return filled.filter((count) => count >= cells).length;
}

export async function chooseSheet(
  workbook: Workbook,
  wanted: string | number | undefined,
  signal?: AbortSignal,
): Promise<Sheet> {
  const { sheets } = workbook;
  const names = sheets.map(({ name }) => name);
  const listed = names.length > 0 ? ` Its sheets are ${names.map(show).join(', ')}.` : '';
  if (wanted === undefined) {
    const sheet = await defaultSheet(workbook, signal);
    if (sheet) return sheet;
    throw invalidData(`The workbook has no visible sheet with cells in it.${listed}`);
  }
  // As in Excel, the case of a name does not count.
  const isNamed = ({ name }: Sheet) => name.toLowerCase() === String(wanted).toLowerCase();
  const sheet = typeof wanted === 'number' ? sheets[wanted] : sheets.find(isNamed);
  if (sheet) return sheet;
  const hint = typeof wanted === 'number' ? ' They count from 0.' : didYouMean(wanted, names);
  const message = `The workbook has no sheet ${show(wanted)}.${listed}${hint}`;
  throw new WasmboostError('INVALID_OPTION', message);
}

export async function defaultSheet(
  workbook: Workbook,
  signal?: AbortSignal,
): Promise<Sheet | undefined> {
  let best: Sheet | undefined;
  let bestRank = TABLE_TESTS.length;
  for (const sheet of workbook.sheets.filter(({ hidden }) => !hidden)) {
    const head = await headOf(readSheet(workbook, sheet, new Map(), signal));
    const filled = head.map(({ cells }) => cells.filter(Boolean).length);
    const rank = TABLE_TESTS.findIndex((test) => test(filled));
    if (rank === 0) return sheet;
    if (rank > 0 && rank < bestRank) [best, bestRank] = [sheet, rank];
  }
  return best;
}

/** One line for each row as far as the last filled one, with the columns that the top of the sheet uses. */
export async function* csvOfSheet(
  workbook: Workbook,
  sheet: Sheet,
  signal?: AbortSignal,
): AsyncGenerator<string, void> {
  const batches = readSheet(workbook, sheet, await findMerges(sheet, signal), signal);
  const head = await headOf(batches);
  const top = head.slice(0, HEAD_ROWS).map(({ cells }) => cells);
  const end = Math.max(1, ...top.map(({ length }) => length));
  const start = Math.min(end - 1, ...top.map((cells) => cells.findIndex(Boolean)));
  let written = 0;
  function* textOf(rows: SheetRow[]): Generator<string> {
    let text = '';
    for (const { number, cells } of rows) {
      text += '\n'.repeat(Math.max(number - written - 1, 0));
      const line = Array.from({ length: end - start }, (_, at) => cells[start + at] ?? '');
      // The word "Total" may stand in the margin.
      line[0] ||= cells.slice(0, start).find(Boolean) ?? '';
      text += `${line.map(quoted).join()}\n`;
      written = number;
      if (text.length < CHUNK_LENGTH) continue;
      yield text;
      text = '';
    }
    if (text) yield text;
  }
  yield* textOf(head);
  for await (const rows of batches) yield* textOf(rows);
}

/** At least `HEAD_ROWS` rows, if there are so many. The rest can still be read. */
async function headOf(batches: AsyncGenerator<SheetRow[]>): Promise<SheetRow[]> {
  const head: SheetRow[] = [];
  while (head.length < HEAD_ROWS) {
    const batch = await batches.next();
    if (batch.done) break;
    head.push(...batch.value);
  }
  return head;
}

function quoted(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
