import { ParquetDecoder } from '../client/parquet-decoder.js';
import type { Columns, FileSource, Piece } from '../input/index.js';
import { ParquetFile, type ParquetInput } from '../input/parquet/file.js';
import { pieceOf } from '../input/pieces.js';
import type { ColumnFilter } from '../input/views.js';

/** A Parquet file as a source. Iterate it for a table of columns for each row group. */
export type ParquetSource = FileSource;

/**
 * A Parquet file as a source. It is decoded off the caller's thread, one row group at a time. Of a
 * URL, only the columns that are needed are downloaded, if its server answers requests for ranges.
 *
 * @example
 * const model = await train(parquet(file), { label: 'delay' });
 */
export function parquet(input: ParquetInput): ParquetSource {
  const file = new ParquetFile(input);
  return {
    format: 'wasmboost.file',
    canReplay: true,
    pieces: (wanted, spellsNested) =>
      decode(file, wanted, (decoder) => piecesOf(decoder, spellsNested)),
    tables: (wanted) => decode(file, wanted, rowGroupsOf),
    async rawBytes(wanted, signal = new AbortController().signal) {
      const decoder = await ParquetDecoder.open(file, wanted, signal);
      decoder.close();
      return decoder.cells * Float32Array.BYTES_PER_ELEMENT;
    },
    [Symbol.asyncIterator]: () => decode(file, undefined, rowGroupsOf),
  };
}

/** One pass over the file. Ending it stops downloads and decoding at once. */
function decode<T>(
  file: ParquetFile,
  wanted: ColumnFilter,
  read: (decoder: ParquetDecoder) => AsyncGenerator<T, void>,
): AsyncIterableIterator<T> {
  const ending = new AbortController();
  async function* pass(): AsyncGenerator<T, void> {
    let decoder: ParquetDecoder | undefined;
    try {
      decoder = await ParquetDecoder.open(file, wanted, ending.signal);
      yield* read(decoder);
    } catch (error) {
      if (!ending.signal.aborted) throw error;
    } finally {
      decoder?.close();
      ending.abort();
    }
  }
  const items = pass();
  const iterator: AsyncIterableIterator<T> = {
    next: () => items.next(),
    return() {
      ending.abort();
      return items.return();
    },
    [Symbol.asyncIterator]: () => iterator,
  };
  return iterator;
}

async function* piecesOf(
  decoder: ParquetDecoder,
  spellsNested: boolean,
): AsyncGenerator<Piece, void> {
  for (let batches; (batches = await decoder.request('nextBatches', [spellsNested]));)
    yield pieceOf(batches);
}

async function* rowGroupsOf(decoder: ParquetDecoder): AsyncGenerator<Columns, void> {
  const group = new Map<string, unknown[]>();
  for (let rows; (rows = await decoder.request('nextRows', []));) {
    for (const [name, cells] of rows.columns) {
      const column = group.get(name) ?? [];
      for (let row = 0; row < cells.length; row++) column.push(cells[row]);
      group.set(name, column);
    }
    if (!rows.endsGroup) continue;
    yield Object.fromEntries(group) as Columns;
    group.clear();
  }
}
