import { scan } from '../client/scan.js';
import type { CsvInput, TextOpener } from '../input/bytes.js';
import { type CsvOptions, type CsvSource, csvSource } from '../input/csv.js';
import { openSource } from '../input/source.js';
import type { Columns } from '../input/tables.js';

/**
 * A CSV file, plain or gzipped, as a source. It is parsed off the caller's thread.
 *
 * @example
 * const model = await train(csv(file), { label: 'species' });
 */
export function csv(input: CsvInput, options: CsvOptions = {}): CsvSource {
  return csvSource(input, options, previewCsv);
}

/** A source of CSV text that another reader writes, such as a workbook's. */
export function csvOfText(open: TextOpener, options: CsvOptions = {}): CsvSource {
  return csvSource(open, options, previewCsv);
}

/** A file's rows as tables of typed columns, parsed on the worker. */
async function* previewCsv(source: CsvSource): AsyncGenerator<Columns, void> {
  for await (const { kept } of scan(openSource(source, {}, 'preview'), {}))
    yield Object.fromEntries(kept) as Columns;
}
