// hyparquet trusts the sizes in a file, and loops for ever on a page that lacks one.

import type { AsyncBuffer, RowGroup } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';

/** The pages of one column in one row group. */
interface Chunk {
  name: string;
  start: number;
  end: number;
  values: number;
}

/** The file, refusing to hand out a column of `group` whose page headers are damaged. */
export function checkingPages(file: AsyncBuffer, group: RowGroup): AsyncBuffer {
  const chunks = group.columns.flatMap(({ meta_data: column }): Chunk[] => {
    if (!column) return [];
    const start = Number(column.dictionary_page_offset || column.data_page_offset);
    const length = Number(column.total_compressed_size);
    const name = column.path_in_schema.join('.');
    if (!isCount(start, file.byteLength) || !isCount(length, file.byteLength - start)) {
      throw new Error(`column "${name}" lies outside the file`);
    }
    return [{ name, start, end: start + length, values: Number(column.num_values) }];
  });
  const slice = async (start: number, end = file.byteLength) => {
    const bytes = await file.slice(start, end);
    for (const chunk of chunks.filter((each) => each.start >= start && each.end <= end)) {
      checkPages(new DataView(bytes, chunk.start - start, chunk.end - chunk.start), chunk);
    }
    return bytes;
  };
  return { byteLength: file.byteLength, slice };
}

function checkPages(view: DataView, chunk: Chunk): void {
  const reader = { view, offset: 0 };
  for (let left = chunk.values; left > 0 && reader.offset < view.byteLength - 1;) {
    const header = parquetHeader(reader);
    const { compressed_page_size: size, data_page_header_v2: v2 } = header;
    const data = v2 ?? header.data_page_header;
    const levels = v2 ? [v2.definition_levels_byte_length, v2.repetition_levels_byte_length] : [];
    const isSound =
      isCount(size, view.byteLength - reader.offset) &&
      levels.every((length) => isCount(length, size)) &&
      (!data || isCount(data.num_values, left));
    if (!isSound) throw new Error(`a page of column "${chunk.name}" is damaged`);
    reader.offset += size;
    left -= data?.num_values ?? 0;
  }
}

function isCount(value: number, most: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= most;
}
