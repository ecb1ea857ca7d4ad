// What the schema of an Arrow table or a Parquet file says about its columns.

import type { Hint } from './batch.js';

/** The part of pandas' metadata that matters here. A `RangeIndex` is an object, and no column. */
interface PandasMetadata {
  index_columns: unknown[];
  columns: { name: unknown; field_name?: unknown; pandas_type: unknown }[];
}

/** A column as its schema declares it. */
export interface DeclaredColumn {
  name: string;
  isDictionary: boolean;
  /** Dates, times and decimals keep their order, however they are stored. */
  isQuantity: boolean;
}

/** A hint for each column, unless none has any. `pandas` is the schema's entry of that name. */
export function hintsOf(
  columns: readonly DeclaredColumn[],
  pandas: string | undefined,
): (Hint | undefined)[] | undefined {
  const { indexes, categoricals } = readPandas(pandas);
  const hints = columns.map(({ name, isDictionary, isQuantity }): Hint | undefined => {
    if (indexes.has(name)) return 'index';
    return (isDictionary || categoricals.has(name)) && !isQuantity ? 'category' : undefined;
  });
  return hints.some(Boolean) ? hints : undefined;
}

function readPandas(json: string | undefined): Record<'indexes' | 'categoricals', Set<unknown>> {
  try {
    if (json) {
      const { index_columns: indexes, columns } = JSON.parse(json) as PandasMetadata;
      const categoricals = columns
        .filter((column) => column.pandas_type === 'categorical')
        .map((column) => column.field_name ?? column.name);
      return { indexes: new Set(indexes), categoricals: new Set(categoricals) };
    }
  } catch {
    // The cells can be read without it.
  }
  return { indexes: new Set(), categoricals: new Set() };
}
