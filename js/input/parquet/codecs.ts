// The Parquet codecs that hyparquet lacks.

import type { Compressors } from 'hyparquet';
import {
  decompressBrotli,
  decompressGzip,
  decompressLz4,
  decompressLz4Raw,
  decompressZstd,
} from 'hyparquet-compressors';

type Decompress = (input: Uint8Array, length: number) => Uint8Array;

export const compressors: Compressors = {
  BROTLI: unlessEmpty(decompressBrotli),
  GZIP: unlessEmpty(decompressGzip),
  LZ4: unlessEmpty(decompressLz4),
  LZ4_RAW: unlessEmpty(decompressLz4Raw),
  ZSTD: unlessEmpty((input) => decompressZstd(input)),
};

/** A column of nulls has an empty dictionary page, which the LZ4 decoder takes for a broken one. */
function unlessEmpty(decompress: Decompress): Decompress {
  return (input, length) => (length === 0 ? new Uint8Array() : decompress(input, length));
}
