import type { CsvSource } from '../input/index.js';
import { formatOf } from '../input/tables.js';
import { isRecord } from '../common/options.js';

/**
 * Cancels a stream, or `csv()` of one, that no pass has begun on. One that is being read refuses,
 * and is closed by its reader.
 */
export async function cancelUnread(source: unknown): Promise<void> {
  if (!isRecord(source)) return;
  if (typeof source.getReader === 'function') return (source as unknown as ReadableStream).cancel();
  const file = source as unknown as CsvSource;
  if (formatOf(source) !== 'wasmboost.csv' || file.canReplay) return;
  // The first request takes hold of the stream, and the return closes it before anything is read.
  const pieces = file.pieces();
  await Promise.all([pieces.next(), pieces.return?.()]);
}
