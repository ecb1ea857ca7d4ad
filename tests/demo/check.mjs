import assert from 'node:assert/strict';

export function assertClose(actual, expected, share) {
  const isClose = Math.abs(actual - expected) <= share * Math.abs(expected);
  assert.ok(isClose, `${actual} is not within ${100 * share}% of ${expected}`);
}

/** That a figure such as "−1,200" or "98.5%" is `value`, rounded to the digits that it has. */
export function assertShows(text, value) {
  const [, digits, decimals = '', percent] = /^\+?(−?[\d,]+(?:\.(\d+))?)(%?)$/.exec(text);
  const miss = Number(digits.replace('−', '-').replaceAll(',', '')) - (percent ? 100 : 1) * value;
  assert.ok(Math.abs(miss) <= 0.501 * 10 ** -decimals.length, `${text} is not ${value}`);
}

/** Nothing that the page says may tell a visitor to call a function or set an option. */
export function assertPlainWords(text) {
  assert.doesNotMatch(text, /\w\(\)|\boptions?\b|dateOrder|skipLines|autoTrain/);
}
