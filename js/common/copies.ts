// A program can hold two copies of the package: two releases, or its ES and CommonJS modules. Each
// has its own engine and classes, so their objects carry a mark by which the other can name them.

const MARK = Symbol.for('wasmboost.class');
const THIS_COPY = {};

interface Mark {
  name: string;
  copy: object;
}

/** `name` is given because a minifier changes the class's own. */
export function mark({ prototype }: { prototype: object }, name: string): void {
  Object.defineProperty(prototype, MARK, { value: { name, copy: THIS_COPY } satisfies Mark });
}

export function markOf(value: unknown): Mark | undefined {
  return (value as { [MARK]?: Mark } | null | undefined)?.[MARK];
}

/** For an error message, if `value` is an object of another copy. */
export function describeForeign(value: unknown): string | undefined {
  const found = markOf(value);
  if (!found?.copy || found.copy === THIS_COPY) return undefined;
  return `a ${found.name} from another copy of wasmboost (it is installed or loaded twice)`;
}
