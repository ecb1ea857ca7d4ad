// The package takes Arrow tables and not their files, so this opens those.

import { readFile } from 'node:fs/promises';
import { tableFromIPC } from '@uwdata/flechette';
import type { ArrowTable } from '../index.js';
import { Failure } from './failure.js';

/** Reads an Arrow or Feather file, or an Arrow stream, whole. */
export async function readArrow(file: URL, name: string): Promise<ArrowTable> {
  try {
    return tableFromIPC(await readFile(file), { useBigInt: true });
  } catch (thrown) {
    const { message } = thrown as Error;
    const reason = message.includes('compression codec')
      ? 'It is compressed. Save it uncompressed, or as Parquet.'
      : message;
    throw new Failure('INVALID_DATA', `Cannot read ${name} as Arrow. ${reason}`);
  }
}
