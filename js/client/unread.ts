import { isRecord } from '../common/options.js';
import type { CsvSource, FileSource } from '../input/index.js';
import { isFile } from '../input/tables.js';

/**
 * Cancels a stream, or the files made of streams, that no pass has begun on. One that is being read
 * refuses, and is closed by its reader.
 */
export async function cancelUnread(source: unknown): Promise<void> {
  if (Array.isArray(source) && isFile(source[0])) {
    await Promise.allSettled(source.map(cancelUnread));
  } else if (isFile(source)) {
    await cancelFile(source as CsvSource | FileSource);
  } else if (isRecord(source) && typeof source.getReader === 'function') {
    await (source as unknown as ReadableStream).cancel();
  }
}

async function cancelFile(file: CsvSource | FileSource): Promise<void> {
  if (file.canReplay) return;
  const pass =
    file.format === 'wasmboost.csv'
      ? file.pieces()
      : file.tables(undefined)[Symbol.asyncIterator]();
  // The first request takes hold of the stream, and the return closes it before anything is read.
  await Promise.all([pass.next(), pass.return?.()]);
}
