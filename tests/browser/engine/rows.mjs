// Seeded data and small helpers for the engine's tests. Runs in pages and in Node.

const CITIES = ['Oslo', 'Lima', 'Kyiv', 'Pune', 'Cork'];

/** A function that draws from 0 up to 1. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Columns with missing values, a category and a noisy text label `y`. */
export function table(rows, seed = 1) {
  const random = seeded(seed);
  const numbers = (value) => Float32Array.from({ length: rows }, value);
  const [a, b] = [numbers(random), numbers(random)];
  const gappy = numbers(() => (random() < 0.2 ? NaN : random()));
  const codes = Array.from({ length: rows }, () => Math.floor(random() * CITIES.length));
  const y = codes.map((code, row) => {
    const signal = a[row] - b[row] * (code % 2) + (gappy[row] > 0.5 ? 0.3 : 0);
    return signal + random() > 0.9 ? 'yes' : 'no';
  });
  return { a, b, gappy, city: codes.map((code) => CITIES[code]), y };
}

export function* batches(columns, size) {
  for (let first = 0; first < columns.y.length; first += size) {
    const slices = Object.entries(columns).map(([name, all]) => [
      name,
      all.slice(first, first + size),
    ]);
    yield Object.fromEntries(slices);
  }
}

/** The SHA-256 of a model's file. */
export async function digest(model) {
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', model.save()));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** How a promise rejects, in a form that can leave a page. */
export function failure(promise) {
  return promise.then(
    () => ({ code: 'it did not fail' }),
    ({ name, code, message }) => ({ code: name === 'WasmboostError' ? code : name, message }),
  );
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function until(isTrue) {
  for (let tries = 0; !(await isTrue()); tries++) {
    if (tries === 600) throw new Error(`This never came true: ${isTrue}`);
    await sleep(50);
  }
}
