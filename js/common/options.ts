import { describeForeign } from './copies.js';
import { WasmboostError } from './errors.js';
import { didYouMean } from './suggest.js';

/** What one option accepts. `expected` completes "must be …". */
export interface Rule {
  expected: string;
  accepts(value: unknown, path: string): boolean;
}

/** A rule for every key of `T`, so that the compiler notices an option without one. */
export type Rules<T> = { readonly [Key in keyof T]-?: Rule };

/**
 * Refuses unknown names, suggesting the nearest, and values that break their rule. `undefined`
 * means "not given", for the object and for each option. `prefix` places a nested one: "storage.".
 */
export function checkOptions(
  options: unknown,
  rules: Readonly<Record<string, Rule>>,
  prefix = '',
): void {
  if (options === undefined) return;
  if (!isRecord(options)) throw invalidOption('The options', 'an object', options);
  for (const [name, value] of Object.entries(options)) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) throw unknownOption(name, Object.keys(rules), prefix);
    if (value !== undefined) check(prefix + name, value, rule);
  }
}

/** Checks one value, which must be given. */
export function check(path: string, value: unknown, rule: Rule): void {
  if (!rule.accepts(value, path)) throw invalidOption(path, rule.expected, value);
}

export function rule(expected: string, accepts: Rule['accepts']): Rule {
  return { expected, accepts };
}

/** For an option that is checked where it is used. */
export const anything = rule('anything', () => true);
export const aBoolean = rule('true or false', (value) => typeof value === 'boolean');
export const aString = rule('a string', (value) => typeof value === 'string');
export const aNumber = rule('a number', (value) => typeof value === 'number');
export const aFunction = rule('a function', (value) => typeof value === 'function');
export const anObject = rule('an object', isRecord);

export function anInteger(least: number, most = 2 ** 31 - 1): Rule {
  return rule(
    `a whole number from ${least} to ${most}`,
    (value) => typeof value === 'number' && value % 1 === 0 && value >= least && value <= most,
  );
}

export function atLeast(least: number): Rule {
  return rule(`a number, ${least} or more`, (value) => typeof value === 'number' && value >= least);
}

export function oneOf(...choices: readonly (string | number)[]): Rule {
  return rule(`one of ${choices.map(show).join(', ')}`, (value) =>
    choices.some((choice) => choice === value),
  );
}

export function either(...rules: Rule[]): Rule {
  return rule(rules.map(({ expected }) => expected).join(' or '), (value, path) =>
    rules.some((each) => each.accepts(value, path)),
  );
}

export function arrayOf(item: Rule): Rule {
  return rule('an array', (value, path) => {
    if (!Array.isArray(value)) return false;
    for (const [index, each] of value.entries()) check(`${path}[${index}]`, each, item);
    return true;
  });
}

/** Nested options, of which the `required` ones must be given. */
export function shape(rules: Readonly<Record<string, Rule>>, required: string[] = []): Rule {
  return rule('an object', (value, path) => {
    if (!isRecord(value)) return false;
    checkOptions(value, rules, `${path}.`);
    for (const name of required) check(`${path}.${name}`, value[name], rules[name] ?? anything);
    return true;
  });
}

export function invalidOption(path: string, expected: string, value: unknown): WasmboostError {
  return new WasmboostError('INVALID_OPTION', `${path} must be ${expected}, not ${show(value)}.`);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A value as an error message quotes it. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 80));
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return isRecord(value) ? (describeForeign(value) ?? 'an object') : String(value);
}

function unknownOption(name: string, known: string[], prefix: string): WasmboostError {
  const hint = didYouMean(name, known, prefix) || ` The options are ${known.join(', ')}.`;
  return new WasmboostError('INVALID_OPTION', `Unknown option ${show(prefix + name)}.${hint}`);
}
