// Inputs as the package's sources, and the flags that say how they are written.

import { type CsvSource, type FileSource, type Source, csv, json, jsonl } from '../index.js';
import { Failure, usage } from './failure.js';
import { type Values, flag, flagName, refuseTogether, repeated, section, toggle } from './flags.js';
import { FORMATS, type Format } from './formats.js';
import { type Input, asFile } from './input.js';
import { anyText, choice, delimiter, names, whole } from './values.js';

export const fileFlags = section('Reading files (all is detected unless given)', {
  format: flag('FORMAT', FORMATS.join(', '), choice(...FORMATS)),
  sheet: flag('NAME', "A workbook's sheet", anyText),
  jsonPath: flag('KEYS', 'Where the table is in a JSON document, as in result.orders', anyText),
  delimiter: flag('CHAR', 'What is between cells: a character, tab or space', delimiter),
  quote: flag('CHAR', `What is round a quoted cell: ", ' or none`, choice('"', "'", 'none')),
  encoding: flag('LABEL', 'Such as windows-1251 or shift_jis', anyText),
  header: toggle('The first row names the columns'),
  noHeader: toggle('It does not, so they are f0, f1 and so on'),
  names: repeated('A,B', 'Names for the columns of a file without a header', names),
  skipLines: flag('N', 'How many lines come before the table', whole(0)),
  decimal: flag('MARK', 'The decimal mark: . or ,', choice('.', ',')),
  dateOrder: flag(
    'ORDER',
    'Whether the day or the month is first: dmy or mdy',
    choice('dmy', 'mdy'),
  ),
});

export type FileValues = Values<typeof fileFlags>;

const SHEET_FLAGS = ['header', 'noHeader', 'names', 'skipLines', 'decimal', 'dateOrder'] as const;
const FLAGS_OF: Record<Format, readonly (keyof FileValues)[]> = {
  csv: [...SHEET_FLAGS, 'delimiter', 'quote', 'encoding'],
  xlsx: [...SHEET_FLAGS, 'sheet'],
  json: ['jsonPath'],
  jsonl: [],
  parquet: [],
  arrow: [],
};

export function tableFormat({ name, format }: Input, values: FileValues): Format {
  if (values.format) return values.format;
  if (format !== 'model') return format;
  throw new Failure('INVALID_DATA', `A table is needed, but ${name} looks like a model.`);
}

/** Refuses a flag that none of the inputs has a use for. */
export function checkFileFlags(inputs: Input[], values: FileValues): void {
  const formats = new Set(inputs.map((input) => tableFormat(input, values)));
  const useful = ['format', ...[...formats].flatMap((format) => FLAGS_OF[format])];
  const idle = Object.keys(fileFlags).find((key) => key in values && !useful.includes(key));
  if (idle) throw usage(`${flagName(idle)} does not apply to ${[...formats].join(' or ')} files.`);
  refuseTogether(values, 'header', 'noHeader');
  refuseTogether(values, 'header', 'names');
}

/** The rows of all the inputs, one after another. */
export async function sourceOf(inputs: Input[], values: FileValues): Promise<Source> {
  const files = [];
  for (const input of inputs) {
    const format = tableFormat(input, values);
    if (format !== 'arrow') {
      files.push(await fileOf(input, format, values));
    } else if (inputs.length === 1) {
      return (await import('./arrow.js')).readArrow(await asFile(input), input.name);
    } else {
      throw usage(`${input.name} is an Arrow file, which cannot be joined with others.`);
    }
  }
  return files.length === 1 && files[0] ? files[0] : files;
}

async function fileOf(
  input: Input,
  format: Exclude<Format, 'arrow'>,
  values: FileValues,
): Promise<CsvSource | FileSource> {
  const { skipLines, decimal, dateOrder, delimiter, encoding, sheet } = values;
  const header = values.names ?? (values.noHeader ? false : values.header);
  const layout = { header, skipLines, decimal, dateOrder };
  if (format === 'csv') {
    const quote = values.quote === 'none' ? false : values.quote;
    return csv(input.content, { ...layout, delimiter, encoding, quote });
  }
  // These have their directory at the end, or show their columns only by then.
  const file = await asFile(input);
  if (format === 'xlsx') return (await import('../xlsx.js')).xlsx(file, { ...layout, sheet });
  if (format === 'parquet') return (await import('../parquet.js')).parquet(file);
  return format === 'json' ? json(file, { path: values.jsonPath }) : jsonl(file);
}
