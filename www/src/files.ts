import { fileFormat } from 'wasmboost';
import type { Reader } from './recipe';

/** Which of wasmboost's functions a dropped file is for. That one says what is wrong with it. */
export async function kindOf(file: File): Promise<Reader | 'model'> {
  const format = await fileFormat(file);
  if (format !== 'arrow') return format;
  throw new Error('It is an Arrow file. Save it as Parquet or CSV first.');
}
