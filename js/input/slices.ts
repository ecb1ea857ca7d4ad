// Matrices go to Rust in slices of their own arrays, with no work for each cell.

import { isNumberArray, rowMajorGrid } from './batch.js';
import type { Batch } from './batch.js';
import { invalidData, readingRows, ROW_VALUE_NAMES } from './tables.js';
import type { Matrix, SparseMatrix } from './tables.js';
import { rowName } from './views.js';
import type { FixedView } from './views.js';

/** 2 MiB of f32 values: one raw page, which Rust can then take as it is. */
const SLICE_CELLS = 1 << 19;
/** Bounds the work on labels and row starts, which may be done one value at a time. */
const SLICE_ROWS = 1 << 15;

/** The batches of a matrix. With `copy`, each owns its buffers and may be transferred. */
export function* slicesOf(
  view: FixedView,
  matrix: Matrix | SparseMatrix,
  copy: boolean,
): Generator<Batch> {
  for (let start = 0; start < view.rows;) {
    const batch = readingRows(() => sliceFrom(view, matrix, start, copy));
    start += batch.rows;
    yield batch;
  }
}

function sliceFrom(
  view: FixedView,
  matrix: Matrix | SparseMatrix,
  start: number,
  copy: boolean,
): Batch {
  const { columns, names } = view;
  const { values } = matrix;
  const budget = values instanceof Float32Array ? SLICE_CELLS : SLICE_CELLS / 4;
  let end = Math.min(view.rows, start + SLICE_ROWS);
  let cells: Pick<Batch, 'grid' | 'starts' | 'indices'>;
  if ('indptr' in matrix) {
    const starts = rowStarts(matrix, view.batch, [start, end], budget);
    end = start + starts.length - 1;
    const entries = [Number(matrix.indptr[start]), Number(matrix.indptr[end])] as const;
    const indices = columnIndices(matrix.indices, entries);
    cells = { grid: rowMajorGrid(values, 1, entries, copy), starts, indices };
  } else {
    end = Math.min(end, start + Math.max(1, Math.floor(budget / columns)));
    cells = { grid: rowMajorGrid(values, columns, [start, end], copy) };
  }
  const origins = [0, view.batch, start];
  const batch: Batch = { rows: end - start, columns, names, form: 'matrix', origins, ...cells };
  for (const name of ROW_VALUE_NAMES) {
    const given = view.rowValues[name];
    if (given) batch[name] = rowMajorGrid(given, given.length / view.rows, [start, end], copy);
  }
  return batch;
}

/** `indptr`, counted from the row `start`, for as many rows as hold about `budget` entries. */
function rowStarts(
  { indptr, values }: SparseMatrix,
  batch: number,
  [start, last]: readonly [number, number],
  budget: number,
): Uint32Array {
  const first = Number(indptr[start]);
  const starts = [0];
  for (let row = start, previous = first; row < last && previous - first < budget; row++) {
    const next = Number(indptr[row + 1]);
    if (!(Number.isInteger(next) && next >= previous && next <= values.length)) {
      throw invalidData(
        `${rowName(batch, row)} runs from entry ${previous} to ${next} of ${values.length}. ` +
          'indptr must be whole numbers that never fall.',
      );
    }
    starts.push((previous = next) - first);
  }
  return new Uint32Array(starts);
}

/** An index that is not a whole number in range becomes one that Rust refuses, with its row. */
function columnIndices(
  indices: ArrayLike<number | bigint>,
  [start, end]: readonly [number, number],
): Uint32Array {
  if (isNumberArray(indices) && /Int|Uint/.test(indices[Symbol.toStringTag])) {
    return new Uint32Array(indices.subarray(start, end));
  }
  const checked = new Uint32Array(end - start);
  for (let entry = start; entry < end; entry++) {
    const index = Number(indices[entry] ?? NaN);
    checked[entry - start] = index >>> 0 === index ? index : -1;
  }
  return checked;
}
