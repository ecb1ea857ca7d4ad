// Decodes a Parquet file, one row group at a time.

import { flatten, parquetMetadataAsync, parquetRead } from 'hyparquet';
import type { AsyncBuffer, DecodedArray, FileMetaData, RowGroup } from 'hyparquet';

import { Tag } from '../batch.js';
import type { GridWriter } from '../batch.js';
import { hintsOf } from '../hints.js';
import { spellNested } from '../nested.js';
import { PieceMaker } from '../pieces.js';
import type { TablePiece } from '../pieces.js';
import { wantedOrAll } from '../views.js';
import type { ColumnFilter, FixedView } from '../views.js';
import { checkingPages } from './checks.js';
import { compressors } from './codecs.js';
import { columnsOf, footerEntry, forHyparquet } from './columns.js';
import type { ParquetColumn } from './columns.js';
import type { DecodedRows } from './messages.js';

/** Most footers are shorter, and a longer one takes one more request. */
const FOOTER_BYTES = 1 << 16;
const PREVIEW_CELLS = 1 << 15;

export class ParquetReader {
  private constructor(
    private readonly file: AsyncBuffer,
    private readonly metadata: FileMetaData,
    private readonly columns: ParquetColumn[],
  ) {}

  static async open(file: AsyncBuffer, wanted: ColumnFilter): Promise<ParquetReader> {
    const metadata = await parquetMetadataAsync(file, { initialFetchSize: FOOTER_BYTES });
    const all = columnsOf(metadata);
    const names = all.map(({ name }) => name);
    if (new Set(names).size < names.length) throw new Error('two columns share a name');
    const chosen = new Set(wantedOrAll(names, wanted));
    const columns = all.filter(({ name }) => chosen.has(name));
    const schema = metadata.schema.map(forHyparquet);
    return new ParquetReader(file, { ...metadata, schema }, columns);
  }

  get cells(): number {
    return Number(this.metadata.num_rows) * this.columns.length;
  }

  /** The rows for the engine, which needs what is in a list or a struct only to copy it. */
  async *pieces(spellsNested: boolean): AsyncGenerator<TablePiece> {
    const { columns, metadata } = this;
    const names = columns.map(({ name }) => name);
    const hints = hintsOf(columns, footerEntry(metadata, 'pandas'));
    const decodable = columns.filter(({ kind }) => spellsNested || kind !== 'other');
    const maker = new PieceMaker(undefined, [], spellsNested ? spellNested : undefined);
    for (const [batch, group] of metadata.row_groups.entries()) {
      const decoded = await this.decode(group, decodable);
      const write: FixedView['write'] = (writer, row, start, end) => {
        columns.forEach((column, index) => {
          writeCells(writer, [row, index], column, decoded.get(column), [start, end]);
        });
      };
      const shape = { rows: Number(group.num_rows), columns: names.length, names, hints };
      yield* maker.add({ form: 'columns', ...shape, batch, rowValues: {}, write });
    }
    yield* maker.finish();
  }

  /** The rows for the caller to look at. */
  async *rows(): AsyncGenerator<DecodedRows> {
    const step = Math.ceil(PREVIEW_CELLS / this.columns.length);
    for (const group of this.metadata.row_groups) {
      const decoded = [...(await this.decode(group, this.columns))];
      const rows = Number(group.num_rows);
      for (let start = 0; start < rows; start += step) {
        const end = start + step;
        const columns: DecodedRows['columns'] = decoded.map(([{ name }, cells]) => [
          name,
          cells.slice(start, end),
        ]);
        yield { columns, endsGroup: end >= rows };
      }
    }
  }

  private async decode(
    group: RowGroup,
    columns: ParquetColumn[],
  ): Promise<Map<ParquetColumn, DecodedArray>> {
    const pages = new Map(columns.map(({ name }) => [name, [] as DecodedArray[]]));
    await parquetRead({
      file: checkingPages(this.file, group),
      metadata: { ...this.metadata, row_groups: [group] },
      columns: [...pages.keys()],
      compressors,
      utf8: false,
      onChunk: ({ columnName, columnData }) => pages.get(columnName)?.push(columnData),
    });
    return new Map(
      columns.map((column) => {
        const cells = flatten(pages.get(column.name));
        if (cells.length !== Number(group.num_rows)) {
          throw new Error(`column "${column.name}" has ${cells.length} of ${group.num_rows} rows`);
        }
        return [column, convert(cells, column)];
      }),
    );
  }
}

function convert(cells: DecodedArray, { kind, toMs }: ParquetColumn): DecodedArray {
  const stored: Iterable<unknown> = cells;
  if (toMs) return Float64Array.from(stored, (cell) => (cell == null ? NaN : toMs(cell as never)));
  return kind === 'bytes' ? textOrBytes(cells as (Uint8Array | null)[]) : cells;
}

/** Hive, Impala and others store text without saying that it is. */
function textOrBytes(cells: (Uint8Array | null)[]): DecodedArray {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  try {
    return cells.map((bytes) => bytes && decoder.decode(bytes));
  } catch {
    return cells;
  }
}

function writeCells(
  writer: GridWriter,
  [row, index]: readonly [number, number],
  { kind }: ParquetColumn,
  cells: DecodedArray | undefined,
  [start, end]: readonly [number, number],
): void {
  if (!cells) writer.setOther(row, index, end - start);
  else if (kind !== 'time') writer.setColumn(row, index, cells, start, end);
  else writer.setNumbers(row, index, (cells as Float64Array).subarray(start, end), Tag.time);
}
