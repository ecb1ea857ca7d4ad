import {
  anInteger,
  anything,
  aString,
  checkOptions,
  either,
  invalidOption,
} from '../common/options.js';
import type { Rules } from '../common/options.js';
import { canReread, plainLength } from '../input/bytes.js';
import type { CsvOptions, CsvSource } from '../input/csv.js';
import { bytesUntil, stoppable } from '../input/stoppable.js';
import { invalidData } from '../input/tables.js';
import { csvOfText } from './csv.js';

/** What {@link xlsx} reads: bytes, a file, an address, a response or a stream of bytes. */
export type XlsxInput =
  | ArrayBuffer
  | ArrayBufferView
  | Blob
  | URL
  | Response
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array>
  | Iterable<Uint8Array>;

/** `decimal` and `dateOrder` are for numbers and dates that the sheet keeps as text. */
export interface XlsxOptions extends Pick<
  CsvOptions,
  'header' | 'skipLines' | 'decimal' | 'dateOrder' | 'types'
> {
  /** A name, or an index into {@link listSheets}. By default, the first visible one with a table. */
  sheet?: string | number;
}

/** A sheet of cells, as {@link listSheets} describes it. */
export interface SheetInfo {
  /** What its tab says. */
  name: string;
  /** Whether the workbook hides it. */
  hidden: boolean;
  /** Whether {@link xlsx} reads this one unless `sheet` is given. */
  isDefault: boolean;
}

const xlsxRules: Rules<XlsxOptions> = {
  sheet: either(aString, anInteger(0)),
  header: anything,
  skipLines: anything,
  decimal: anything,
  dateOrder: anything,
  types: anything,
};

/** A cell takes 2 bytes or more in a workbook, and 4 as an f32 value. */
const RAW_BYTES_PER_BYTE = 2;

/**
 * A sheet of an Excel workbook as a source. A URL, response or stream is downloaded once.
 *
 * @example
 * const model = await train(xlsx(file, { sheet: 'Orders' }), { label: 'returned' });
 */
export function xlsx(input: XlsxInput, options: XlsxOptions = {}): CsvSource {
  checkOptions(options, xlsxRules);
  const { sheet: wanted, ...layout } = options;
  const load = loaderOf(input, 'xlsx()');
  async function* text(signal: AbortSignal): AsyncGenerator<string, void> {
    const file = await load(signal);
    const { chooseSheet, csvOfSheet, openWorkbook } = await import('../input/xlsx/reader.js');
    const workbook = await openWorkbook(file, layout.decimal ?? '.', signal);
    const sheet = await chooseSheet(workbook, wanted, signal);
    // A scored copy keeps this mark, without which Excel would not take it for UTF-8.
    yield '\uFEFF';
    yield* csvOfSheet(workbook, sheet, signal);
  }
  async function rawBytes(): Promise<number | undefined> {
    const length = await plainLength(input);
    return length && length * RAW_BYTES_PER_BYTE;
  }
  return { ...csvOfText(() => stoppable(text), { ...layout, delimiter: ',' }), rawBytes };
}

/**
 * The sheets of a workbook in the order of their tabs, without those that are only a chart.
 *
 * @example
 * const names = (await listSheets(file)).map(({ name }) => name);
 */
export async function listSheets(input: XlsxInput): Promise<SheetInfo[]> {
  const file = await loaderOf(input, 'listSheets()')();
  const { defaultSheet, openWorkbook } = await import('../input/xlsx/reader.js');
  const workbook = await openWorkbook(file, '.');
  const chosen = (await defaultSheet(workbook))?.name;
  return workbook.sheets.map(({ name, hidden }) => ({ name, hidden, isDefault: name === chosen }));
}

/** A workbook's directory is at its end, so nothing can be read before all of it is at hand. */
function loaderOf(input: XlsxInput, caller: string): (signal?: AbortSignal) => Promise<Blob> {
  if (typeof input === 'string') {
    throw invalidOption(`The input of ${caller}`, 'bytes, a Blob, URL, Response or stream', input);
  }
  const canReopen = canReread(input, caller);
  let file = input instanceof Blob ? input : undefined;
  let opened = false;
  return async (signal) => {
    if (file) return file;
    if (opened && !canReopen) {
      throw invalidData(`This response or stream was begun already. Give ${caller} a Blob or URL.`);
    }
    opened = true;
    const parts: Blob[] = [];
    for await (const chunk of bytesUntil(input, signal))
      parts.push(new Blob([new Uint8Array(chunk)]));
    return (file = new Blob(parts));
  };
}
