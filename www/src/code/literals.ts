// Names from a file enter the copied code only through here, and never as comments.

/** Invisible characters can hide or reorder code, and "<" can end a script element. */
const UNSAFE = /[<\u007f-\u009f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;

const escape = (letter: string) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** A JavaScript literal. Text, numbers and lists of them mean the same in Python. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (value instanceof Object) return `{ ${members(value).join(', ')} }`;
  return JSON.stringify(value).replace(UNSAFE, escape);
}

export function members(object: object): string[] {
  // Written any other way, `__proto__` would set the prototype.
  const key = (name: string) =>
    name === '__proto__' ? `[${literal(name)}]` : /^[a-z]\w*$/i.test(name) ? name : literal(name);
  return Object.entries(object).map(([name, value]) => `${key(name)}: ${literal(value)}`);
}

/** One word of a POSIX shell, in which nothing is expanded. */
export function shellWord(text: string): string {
  return /^[\w./=,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
