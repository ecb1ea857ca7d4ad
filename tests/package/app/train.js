// What each project does with the package: it uses every entry, and so loads every kind of file.
import { Dataset, engineInfo, shutdown, train } from 'wasmboost';
import { parquet } from 'wasmboost/parquet';
import { Model } from 'wasmboost/predict';
import { xlsx } from 'wasmboost/xlsx';

const rows = Array.from({ length: 600 }, (_, row) => ({
  size: row % 100,
  shade: ['red', 'green', 'blue'][row % 3],
  kind: row % 100 < 50 && row % 3 > 0 ? 'keep' : 'drop',
}));

/** What pyarrow writes for one column, `x`, that holds 1, 2 and 3. */
const PARQUET_FILE =
  'UEFSMRUGFRwVHFwVBhUAFQYVABUEFQASHAAAAAYBAQAAAAIAAAADAAAAFQQZLDUAGAZzY2hlbWEVAgAVAiUCGAF4ABYGGRwZHCYAHBUCGSUGABkYAXgVDBYGFkwWTCYISRwVABUAFQIAPCkGGSYABgAAABZMFgYmCBZMACggcGFycXVldC1jcHAtYXJyb3cgdmVyc2lvbiAyNy4wLjAZHBwAAAB6AAAAUEFSMQ==';

/** A workbook of the same column. */
const XLSX_FILE =
  'UEsDBBQAAAAIAM0Snl2hD2yldwAAAKgAAAALAAAAX3JlbHMvLnJlbHNdzjEOwyAMheGrRBwgjjp0qEKmLl2rXoBSE1AAI+Oq6e3DmGT8padPb3xiNBIoVx9KnQ7ZPT5asepe/4JaeZFyA6jWYzK1p4J5TdERJyMteQZyLli8k/0mzAKXYbgC7/nTosmGZxSt1gg/4uVNtPQNVTCNcDy2AVBLAwQUAAAACADNEp5d27+BwHEAAACOAAAADwAAAHhsL3dvcmtib29rLnhtbDWOMQ7CMAxFr1L5ALhiYIiSTFwkBIdEbeLINoLj04FOX1/vDc9/WLYH87Z8+z7USYBqNh2i5ko96YUnjYMVlp7suPJCLqVlunN+dxqG13W9odCerPHQ2qZC9FqJTP+7jNQpQIJFXHsGEMDo8VTwbIg/UEsDBBQAAAAIAM0Snl2h3RHMcgAAAJkAAAAaAAAAeGwvX3JlbHMvd29ya2Jvb2sueG1sLnJlbHNVzjEOwjAMQNGrVDlAXTEwoKYTCyviAlZwmogmjmwj4PZkbMe/PP35Thta5qopN10OOdye3okbHr9G3iWzdgHQkKigjtyofssWWQpaT1mBY8yBrhzeharBaZrOIHsePiwvTUTWUZSVzDscu+JgmeF48gdQSwMEFAAAAAgAzRKeXYwTOA9XAAAArQAAAAgAAAB4bC9hLnhtbLMpzy/KLs5ITS2xswFTLokliXY2RfnldjbJCiW2Spl5OZl5qcElRUp2NpnFdjYldhU2+kDF+iCOfjIQg9VCNNjZlNkZ2uiXYZcxwiljjCajj+QUfYQLAVBLAQIUABQAAAAIAM0Snl2hD2yldwAAAKgAAAALAAAAAAAAAAAAAAAAAAAAAABfcmVscy8ucmVsc1BLAQIUABQAAAAIAM0Snl3bv4HAcQAAAI4AAAAPAAAAAAAAAAAAAAAAAKAAAAB4bC93b3JrYm9vay54bWxQSwECFAAUAAAACADNEp5dod0RzHIAAACZAAAAGgAAAAAAAAAAAAAAAAA+AQAAeGwvX3JlbHMvd29ya2Jvb2sueG1sLnJlbHNQSwECFAAUAAAACADNEp5djBM4D1cAAACtAAAACAAAAAAAAAAAAAAAAADoAQAAeGwvYS54bWxQSwUGAAAAAAQABAD0AAAAZQIAAAAA';

async function readColumn(reader, file) {
  const bytes = Uint8Array.from(atob(file), (letter) => letter.charCodeAt(0));
  const values = [];
  for await (const { x } of reader(bytes)) values.push(...x);
  return values;
}

async function trainAndScore() {
  // With no room in memory, the pages go through the platform's store.
  const data = await Dataset.from(rows, { label: 'kind', storage: { memoryLimit: 0 } });
  const bytes = (await train(data, { rounds: 5 })).save();
  const { bytesRead } = await data.stats();
  const parquetColumn = await readColumn(parquet, PARQUET_FILE);
  const xlsxColumn = await readColumn(xlsx, XLSX_FILE);
  const { build, reason } = await engineInfo();
  await data.dispose();
  await shutdown();

  const model = await Model.load(bytes);
  return {
    build,
    reason,
    answer: {
      // Bun 1.3 may exit while it waits for nothing but `crypto.subtle`.
      digest: bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 16_777_619), bytes.length),
      mistakes: model.classify(rows).filter((kind, row) => kind !== rows[row].kind).length,
      paged: bytesRead > 0,
      parquet: parquetColumn,
      xlsx: xlsxColumn,
    },
  };
}

export function run() {
  return trainAndScore().catch(({ code, message }) => ({ error: { code, message } }));
}
