// What each project does with the package: it uses every entry, and so loads every kind of file.
import { Dataset, engineInfo, shutdown, train } from 'wasmboost';
import { parquet } from 'wasmboost/parquet';
import { Model } from 'wasmboost/predict';

const rows = Array.from({ length: 600 }, (_, row) => ({
  size: row % 100,
  shade: ['red', 'green', 'blue'][row % 3],
  kind: row % 100 < 50 && row % 3 > 0 ? 'keep' : 'drop',
}));

/** What pyarrow writes for one column, `x`, that holds 1, 2 and 3. */
const PARQUET_FILE =
  'UEFSMRUGFRwVHFwVBhUAFQYVABUEFQASHAAAAAYBAQAAAAIAAAADAAAAFQQZLDUAGAZzY2hlbWEVAgAVAiUCGAF4ABYGGRwZHCYAHBUCGSUGABkYAXgVDBYGFkwWTCYISRwVABUAFQIAPCkGGSYABgAAABZMFgYmCBZMACggcGFycXVldC1jcHAtYXJyb3cgdmVyc2lvbiAyNy4wLjAZHBwAAAB6AAAAUEFSMQ==';

async function readParquet() {
  const bytes = Uint8Array.from(atob(PARQUET_FILE), (letter) => letter.charCodeAt(0));
  const values = [];
  for await (const { x } of parquet(bytes)) values.push(...x);
  return values;
}

async function trainAndScore() {
  // With no room in memory, the pages go through the platform's store.
  const data = await Dataset.from(rows, { label: 'kind', storage: { memoryLimit: 0 } });
  const bytes = (await train(data, { rounds: 5 })).save();
  const { bytesRead } = await data.stats();
  const { build, reason } = await engineInfo();
  await data.dispose();
  await shutdown();

  const model = await Model.load(bytes);
  const digest = await crypto.subtle.digest('SHA-256', bytes);
  return {
    build,
    reason,
    answer: {
      digest: btoa(String.fromCharCode(...new Uint8Array(digest))),
      mistakes: model.classify(rows).filter((kind, row) => kind !== rows[row].kind).length,
      paged: bytesRead > 0,
      parquet: await readParquet(),
    },
  };
}

export function run() {
  return trainAndScore().catch(({ code, message }) => ({ error: { code, message } }));
}
