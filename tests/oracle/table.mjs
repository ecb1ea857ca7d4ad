// A seeded table with missing values and categories, and a label for every kind of objective.
// No column has more distinct values than bins, so XGBoost and wasmboost cut it alike.

const LEVELS = { colour: 3, region: 12, product: 90, shop: 2100 };
export const FEATURES = ['smooth', 'steps', 'gappy', 'rare', 'flag', 'colour', 'region', 'product'];
/** For the methods that take no categories. `fine` has more values than bins. */
export const NUMERIC = ['smooth', 'steps', 'gappy', 'rare', 'flag', 'fine'];
/** Columns that are nearly all missing. */
export const SCARCE = Array.from({ length: 12 }, (_, index) => `scarce${index}`);

export function generator(seed) {
  let state = seed;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d);
    return (((mixed ^ (mixed >>> 13)) >>> 0) + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal, below: (count) => Math.floor(uniform() * count) };
}

/** The first rows show the categories in order, so that the name `c7` gets the code 7. */
function features({ uniform, below }, row) {
  const sometimes = (share, value) => (uniform() < share ? null : value);
  const code = (levels) => (row < levels ? row : sometimes(0.05, below(levels)));
  return {
    smooth: (below(255) - 127) / 60,
    steps: below(12),
    gappy: sometimes(0.25, below(200) / 10),
    rare: sometimes(0.9, below(30) - 10),
    flag: below(2),
    fine: sometimes(0.1, below(900)),
    ...Object.fromEntries(SCARCE.map((name) => [name, sometimes(0.94, below(9))])),
    ...Object.fromEntries(Object.entries(LEVELS).map(([name, levels]) => [name, code(levels)])),
  };
}

function signal({ smooth, steps, gappy, rare, flag, colour, region, product }) {
  const numeric =
    Math.sin(2 * smooth) + 0.15 * steps * flag + (gappy ?? 25) / 15 + (rare ?? 0) / 12;
  const categorical = (colour === 1) + 0.6 * Math.cos(2 * (region ?? 1)) + 0.4 * Math.sin(product);
  return numeric + categorical - 1.6;
}

function targets({ uniform, normal, below }, mean, row) {
  const value = mean + 0.5 * normal();
  const time = Math.exp(0.6 * value);
  const seen = [
    [time, time],
    [time * uniform(), Infinity],
    [0, time * (1 + uniform())],
    [time * 0.7, time * 1.6],
  ][below(4)];
  const query = Math.floor(Math.sqrt(row * 2)) + Math.floor(row / 50);
  return {
    value,
    other: 3 - mean * mean + normal(),
    positive: time,
    share: 1 / (1 + Math.exp(-value)),
    binary: Number(value > 0.4),
    second: Number(mean + normal() < 0),
    kind: Math.max(0, Math.min(3, Math.round(value + 1.4))),
    count: Math.floor(-time * Math.log(uniform())),
    event: (Math.ceil(time * 40) / 40) * (uniform() < 0.3 ? -1 : 1),
    lower: seen[0],
    upper: seen[1],
    weight: 0.25 + below(12) / 4,
    offset: 0.3 * normal(),
    query,
    couple: row >> 1,
    queryWeight: 0.5 + (query % 4),
  };
}

/** Columns by name. Categories are text; `coded` has the same table with their codes. */
export function makeTable(rows, seed) {
  const random = generator(seed);
  const coded = {};
  for (let row = 0; row < rows; row++) {
    const values = features(random, row);
    for (const entry of Object.entries({ ...values, ...targets(random, signal(values), row) })) {
      (coded[entry[0]] ??= []).push(entry[1] === null ? null : Math.fround(entry[1]));
    }
  }
  const named = Object.keys(LEVELS).map((name) => [
    name,
    coded[name].map((code) => (code === null ? null : `c${code}`)),
  ]);
  return { columns: { ...coded, ...Object.fromEntries(named) }, coded };
}

/** The named columns as compressed rows. */
export function compressed(columns, names) {
  const [indptr, indices, values] = [[0], [], []];
  for (const row of columns[names[0]].keys()) {
    for (const [index, name] of names.entries()) {
      if (columns[name][row] === null) continue;
      indices.push(index);
      values.push(columns[name][row]);
    }
    indptr.push(values.length);
  }
  return { indptr, indices, values, columnCount: names.length, names };
}

/** The table in batches of `size` rows. */
export function* inBatches(columns, size) {
  const entries = Object.entries(columns);
  for (let start = 0; start < entries[0][1].length; start += size) {
    yield Object.fromEntries(entries.map(([name, all]) => [name, all.slice(start, start + size)]));
  }
}

export const base64 = ({ buffer, byteOffset, byteLength }) =>
  Buffer.from(buffer, byteOffset, byteLength).toString('base64');

/** A table as `floats` in agreement.py reads it. */
export const packed = ({ coded }) =>
  Object.fromEntries(
    Object.entries(coded).map(([name, values]) => [
      name,
      base64(Float32Array.from(values, (value) => value ?? NaN)),
    ]),
  );
