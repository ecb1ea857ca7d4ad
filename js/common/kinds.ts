// Unlike `instanceof`, these know a value from another realm: a frame, or Node as Jest's tests see it.

function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value);
}

/** Shared or not. */
export function isArrayBuffer(value: unknown): value is ArrayBuffer {
  return tagOf(value).endsWith('ArrayBuffer]');
}

export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && tagOf(value) === '[object Uint8Array]';
}

export function isDate(value: unknown): value is Date {
  return value instanceof Date || tagOf(value) === '[object Date]';
}

export function isPromise(value: unknown): value is Promise<unknown> {
  return value instanceof Promise || tagOf(value) === '[object Promise]';
}
