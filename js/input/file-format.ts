// What a file is, by its first bytes. A pipe has no name to go by, and names mislead.

import { check, rule } from '../common/options.js';

/** The reader that a file needs. A `'model'` is for `Model.load`, and `'arrow'` for an Arrow library. */
export type FileFormat = 'csv' | 'xlsx' | 'json' | 'jsonl' | 'parquet' | 'arrow' | 'model';

const HEAD_BYTES = 1024;

const SIGNATURES: [RegExp, FileFormat][] = [
  [/^PAR1(?![ -~])/, 'parquet'],
  // The second is an old or encrypted workbook, for which `xlsx` says what to save instead.
  [/^(PK(?![ -~])|\xd0\xcf.\xe0\xa1\xb1)/, 'xlsx'],
  [/^(ARROW1(?![ -~])|\xff{4})/, 'arrow'],
  // XGBoost's UBJSON and JSON, LightGBM's text and JSON, and CatBoost's JSON.
  [/^\{[LliUI]\W{1,8}(learner|version)/, 'model'],
  [/^\s*\{\s*"(learner|model_info|features_info|ctr_data)"\s*:\s*\{/, 'model'],
  [/^(tree\s+version=|\s*\{\s*"name"\s*:\s*"tree"\s*,\s*"version")/, 'model'],
  // A pickle and CatBoost's own format, for which `Model.load` says what to save instead.
  [/^(\x80[^\t-\xff]|CBM1[^]{3}\0)/, 'model'],
];
const JSON_START = /^\s*(\{\s*["}]|\[\s*([[{"\]]|-?[\d.]+\s*,))/;

const aBlob = rule('a File or a Blob', (value) => typeof (value as Blob)?.stream === 'function');

/**
 * Tells what a file is from its start, also through gzip. Anything unknown is `'csv'`, whose reader
 * says best what else it may be. A `File`'s name counts only between CSV, JSON and JSON Lines.
 *
 * @example
 * if ((await fileFormat(file)) === 'xlsx') source = xlsx(file);
 */
export async function fileFormat(file: Blob): Promise<FileFormat> {
  check('The file', file, aBlob);
  const head = asLetters(new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer()));
  const known = SIGNATURES.find(([signature]) => signature.test(head));
  if (known) return known[1];
  const { name = '' } = file as Partial<File>;
  if (/\.(jsonl|ndjson)(\.gz)?$/i.test(name)) return 'jsonl';
  const plain = head.startsWith('\x1f\x8b') ? await unpackedHead(file) : head;
  // Without its byte-order mark and zero bytes, UTF-16 starts as ASCII does.
  const text = plain.replace(/^[\xbb-\xff]+|\0/g, '');
  return JSON_START.test(text) || /\.json(\.gz)?$/i.test(name) ? 'json' : 'csv';
}

const asLetters = (bytes: Uint8Array) => String.fromCharCode(...bytes.subarray(0, HEAD_BYTES));

/** Empty if the gzip is damaged, which its reader will say. */
async function unpackedHead(file: Blob): Promise<string> {
  const reader = file.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const first = await reader.read().catch(() => undefined);
  await reader.cancel().catch(() => {});
  return first?.value ? asLetters(first.value) : '';
}
