// The kinds of value that flags take.

import { readFileSync } from 'node:fs';
import { type Failure, fileFailure, usage } from './failure.js';
import type { Parse } from './flags.js';
import { protect } from './output.js';

const MILLISECONDS = { ms: 1, '': 1e3, s: 1e3, m: 60e3, min: 60e3, h: 3600e3 };
const BYTES = { '': 1, b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

export function invalid(name: string, expected: string, text: string): Failure {
  return usage(`${name} must be ${expected}, not ${JSON.stringify(text)}.`);
}

export const anyText: Parse<string> = (text) => text;

/** Split at commas, but for those written `\,`. */
export const names: Parse<string[]> = (text) =>
  text.split(/(?<!\\),/).map((name) => name.replaceAll('\\,', ','));

export function choice<const T extends string>(...choices: T[]): Parse<T> {
  return (text, name) => {
    if (choices.includes(text as T)) return text as T;
    const list = new Intl.ListFormat('en-GB', { type: 'disjunction' });
    throw invalid(name, list.format(choices.map((it) => JSON.stringify(it))), text);
  };
}

export function isNumber(text: string): boolean {
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text);
}

export function numberThat(expected: string, accepts: (value: number) => boolean): Parse<number> {
  return (text, name) => {
    if (isNumber(text) && accepts(Number(text))) return Number(text);
    throw invalid(name, expected, text);
  };
}

export function whole(least: number, most = 2 ** 31 - 1): Parse<number> {
  const range = most < 2 ** 31 - 1 ? `from ${least} to ${most}` : `of ${least} or more`;
  const accepts = (value: number) => value % 1 === 0 && value >= least && value <= most;
  return numberThat(`a whole number ${range}`, accepts);
}

export const probability = numberThat('a number from 0 to 1', (it) => it >= 0 && it <= 1);
export const fraction = numberThat('a number between 0 and 1', (it) => it > 0 && it < 1);

function amount(units: Record<string, number>, expected: string): Parse<number> {
  return (text, name) => {
    const [, digits = '', unit = ''] = /^([\d.]+) ?([a-z]*)$/.exec(text.toLowerCase()) ?? [];
    const value = Math.round(Number(digits) * (units[unit] ?? NaN));
    if (value > 0) return value;
    throw invalid(name, expected, text);
  };
}

export const duration = amount(MILLISECONDS, 'a time such as 30s, 5m or 1h');
export const size = amount(BYTES, 'a size such as 500KB, 2MB or 1GiB');

export const delimiter: Parse<string> = (text, name) => {
  if (text === 'tab' || text === '\\t') return '\t';
  if (text === 'space') return ' ';
  if (/^(?!["'+.-])[\t -/:-@[-`{-~]$/.test(text)) return text;
  throw invalid(name, 'one punctuation mark, "tab" or "space"', text);
};

/** A JSON object, or the path of a file that holds one. */
export const jsonObject: Parse<Record<string, unknown>> = (text, name) => {
  let [json, value]: [string, unknown] = [text, undefined];
  if (!/^\s*[{[]/.test(text)) {
    if (text.includes('=')) throw invalid(name, `JSON such as '{"max_depth": 4}', or a file`, text);
    try {
      protect(text);
      json = new TextDecoder().decode(readFileSync(text));
    } catch (thrown) {
      throw fileFailure('read', text, thrown);
    }
  }
  try {
    value = JSON.parse(json);
  } catch (thrown) {
    const advice = json === text ? ' If the shell takes its quotes away, put it in a file.' : '';
    throw usage(`${name} is not valid JSON: ${(thrown as Error).message}.${advice}`);
  }
  if (typeof value === 'object' && value && !Array.isArray(value)) return { ...value };
  throw invalid(name, 'a JSON object', json.trim().slice(0, 40));
};
