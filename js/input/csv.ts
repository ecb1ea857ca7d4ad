import { WasmboostError } from '../common/errors.js';
import {
  aBoolean,
  anInteger,
  arrayOf,
  aString,
  checkOptions,
  either,
  oneOf,
  rule,
  show,
} from '../common/options.js';
import type { Rules } from '../common/options.js';
import { canReread, filePieces, plainLength } from './bytes.js';
import type { CsvInput, TextOpener } from './bytes.js';
import { columnRules } from './options.js';
import type { ColumnOptions } from './options.js';
import type { Piece } from './pieces.js';
import type { Columns } from './tables.js';

/** Settings for a file that does not make them plain by itself. */
export interface CsvOptions {
  /** The character between cells. Comma, semicolon, tab, bar and spaces are detected. */
  delimiter?: string;
  /** The character round a quoted cell: `"` by default, or `false` if cells are never quoted. */
  quote?: '"' | "'" | false;
  /** Whether the first row names the columns; or their names, for a file without such a row. */
  header?: boolean | readonly string[];
  /** How many lines come before the table. Title lines are detected. */
  skipLines?: number;
  /** The decimal mark. It settles numbers such as `1,234`. */
  decimal?: '.' | ',';
  /** Whether the day or the month comes first. It settles dates such as `01/02/2024`. */
  dateOrder?: 'dmy' | 'mdy';
  /** A label such as `windows-1251` or `shift_jis`, in place of the one that is detected. */
  encoding?: string;
  /** Types for the named columns, in previews too. The `types` of a call come first. */
  types?: ColumnOptions['types'];
}

/** A CSV file as a source. Iterate it for tables of typed columns, to preview it. */
export interface CsvSource extends AsyncIterable<Columns> {
  /** Tells this from other sources. */
  readonly format: 'wasmboost.csv';
  /** @internal */
  readonly canReplay: boolean;

  /** @internal */
  readonly rawBytes: () => Promise<number | undefined>;
  /** @internal */
  readonly types: ColumnOptions['types'];
  /** @internal */
  readonly pieces: () => AsyncIterator<Piece>;
}

/** A cell and its delimiter take about 8 bytes in a file, and 4 as an f32 value. */
const RAW_BYTES_PER_BYTE = 1 / 2;

export const csvRules: Rules<CsvOptions> = {
  delimiter: rule(
    'one punctuation mark, a space or a tab',
    (value) => typeof value === 'string' && /^[\t !#-&(-*,/:-@[-`{-~]$/.test(value),
  ),
  quote: rule(`'"', "'" or false`, (value) => value === '"' || value === "'" || value === false),
  header: either(aBoolean, arrayOf(aString)),
  skipLines: anInteger(0),
  decimal: oneOf('.', ','),
  dateOrder: oneOf('dmy', 'mdy'),
  encoding: aString,
  types: columnRules.types,
};

/** Checks the options of `csv()`. Only the engine can preview the file. */
export function csvSource(
  input: CsvInput | TextOpener,
  options: CsvOptions,
  preview: (source: CsvSource) => AsyncIterator<Columns>,
): CsvSource {
  checkOptions(options, csvRules);
  refusePath(input);
  const canReplay = typeof input === 'function' || canReread(input, 'csv()');
  const { types, header, quote = '"', ...rest } = options;
  const names = typeof header === 'object' ? [...header] : undefined;
  // Mirrors `CsvOptions` in src/table/csv/options.rs.
  const dialect = { ...rest, quote: quote || undefined, header: names ? false : header, names };
  let opened = false;
  const source: CsvSource = {
    format: 'wasmboost.csv',
    canReplay,
    rawBytes: async () => {
      const length = await plainLength(input);
      return length && length * RAW_BYTES_PER_BYTE;
    },
    types: types && { ...types },
    pieces() {
      if (opened && !canReplay) {
        throw new WasmboostError(
          'INVALID_DATA',
          'This response or stream was read already. To read it twice, give csv() a Blob or URL.',
        );
      }
      opened = true;
      return filePieces(input, dialect);
    },
    [Symbol.asyncIterator]: () => preview(source),
  };
  return source;
}

/** A string of one line is more likely a path than a table. */
function refusePath(input: unknown): void {
  if (typeof input !== 'string' || input === '' || /[\r\n]/.test(input)) return;
  throw new WasmboostError(
    'INVALID_OPTION',
    `csv() takes a string as the file's text, and ${show(input)} is a single line. ` +
      'For an address or path, pass a URL: csv(new URL(path, import.meta.url)).',
  );
}
