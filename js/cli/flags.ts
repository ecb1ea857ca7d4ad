// How flags are declared and read. The key `timeLimit` is the flag `--time-limit`.

import { parseArgs } from 'node:util';
import { didYouMean } from '../common/suggest.js';
import { usage } from './failure.js';

/** Gives a flag's value from its text. `name` is the flag as it is written. */
export type Parse<T> = (text: string, name: string) => T;

export interface Flag<T> {
  /** What the help calls its value. A switch has none. */
  value?: string;
  help: string;
  short?: string;
  /** The heading that the help lists it under. */
  section?: string;
  /** `texts` has one for each time that the flag is given. */
  read(texts: string[], name: string): T;
}

export type Flags = Record<string, Flag<unknown>>;
export type Values<Of extends Flags> = { [Key in keyof Of]?: ReturnType<Of[Key]['read']> };

export function flag<T>(value: string, help: string, parse: Parse<T>): Flag<T> {
  const read = ([text = '', ...others]: string[], name: string) => {
    if (others.some((other) => other !== text)) throw usage(`${name} is given twice. Keep one.`);
    return parse(text, name);
  };
  return { value, help, read };
}

/** A flag that adds items each time that it is given. */
export function repeated<T>(value: string, help: string, parse: Parse<T[]>): Flag<T[]> {
  return { value, help, read: (texts, name) => texts.flatMap((text) => parse(text, name)) };
}

export function toggle(help: string): Flag<true> {
  return { help, read: () => true };
}

export function section<Of extends Flags>(heading: string, flags: Of): Of {
  const entries = Object.entries(flags).map(([key, it]) => [key, { ...it, section: heading }]);
  return Object.fromEntries(entries) as Of;
}

export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The name of the first of these flags that is given. */
export function firstGiven(values: object, flags: object): string | undefined {
  const key = Object.keys(flags).find((it) => Object.hasOwn(values, it));
  return key && flagName(key);
}

/** Refuses more than one of these flags. */
export function refuseTogether<Given extends object>(
  values: Given,
  ...keys: (keyof Given & string)[]
): void {
  const [first, second] = keys.filter((key) => Object.hasOwn(values, key)).map(flagName);
  if (second) throw usage(`Give either ${first} or ${second}, not both.`);
}

/** Node cuts the arguments up. Its strict mode would refuse `--missing -999`, and suggests nothing. */
export function readArguments<Of extends Flags>(args: string[], flags: Of) {
  const keys = new Map(Object.keys(flags).map((key) => [flagName(key).slice(2), key]));
  const options = Object.entries(flags).map(([key, { value, short }]) => {
    const type = value ? 'string' : 'boolean';
    return [flagName(key).slice(2), { type, ...(short && { short }) }] as const;
  });
  const { tokens, positionals } = parseArgs({
    args,
    options: Object.fromEntries(options),
    strict: false,
    tokens: true,
  });
  const texts = new Map<string, string[]>();
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const key = keys.get(name);
    if (!key) {
      const hint = name.length > 1 ? didYouMean(name, [...keys.keys()], '--') : '';
      throw usage(`There is no flag ${rawName}.${hint}`);
    }
    const wanted = flags[key]?.value;
    if (!wanted && value !== undefined) throw usage(`${rawName} takes no value.`);
    if (wanted && (value === undefined || (!inlineValue && value.startsWith('--')))) {
      throw usage(`${rawName} needs a value: ${rawName} ${wanted}.`);
    }
    texts.set(key, [...(texts.get(key) ?? []), value ?? '']);
  }
  const values = [...texts].map(([key, all]) => [key, flags[key]?.read(all, flagName(key))]);
  return { values: Object.fromEntries(values) as Values<Of>, operands: positionals };
}
