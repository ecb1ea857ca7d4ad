// What a file is, by its first bytes. A pipe has no name to go by, and names mislead.

import { constants, gunzipSync } from 'node:zlib';

export const FORMATS = ['csv', 'xlsx', 'json', 'jsonl', 'parquet', 'arrow'] as const;
export type Format = (typeof FORMATS)[number];

/** Enough for a gzip header and the start of its text. */
export const HEAD_BYTES = 1024;

const SIGNATURES: [RegExp, Format | 'model'][] = [
  [/^PAR1(?![ -~])/, 'parquet'],
  [/^PK(?![ -~])/, 'xlsx'],
  [/^(ARROW1(?![ -~])|\xff{4})/, 'arrow'],
  // XGBoost's UBJSON and JSON, LightGBM's text and JSON, and CatBoost's JSON.
  [/^\{[LliUI]\W{1,8}(learner|version)/, 'model'],
  [/^\s*\{\s*"(learner|model_info|features_info|ctr_data)"\s*:\s*\{/, 'model'],
  [/^(tree\s+version=|\s*\{\s*"name"\s*:\s*"tree"\s*,\s*"version")/, 'model'],
];
const JSON_START = /^\s*(\{\s*["}]|\[\s*([[{"\]]|-?[\d.]+\s*,))/;

/** Anything unknown is CSV, whose reader says best what else a file may be. */
export function formatOf(name: string, head: Buffer): Format | 'model' {
  const known = SIGNATURES.find(([signature]) => signature.test(head.toString('latin1')));
  if (known) return known[1];
  if (/\.(jsonl|ndjson)(\.gz)?$/i.test(name)) return 'jsonl';
  // Without its byte-order mark and zero bytes, UTF-16 starts as ASCII does.
  const text = unpacked(head)
    .toString('latin1')
    .replace(/^[\xbb-\xff]+|\0/g, '');
  return JSON_START.test(text) || /\.json(\.gz)?$/i.test(name) ? 'json' : 'csv';
}

function unpacked(head: Buffer): Buffer {
  try {
    return gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return head;
  }
}
