/** A list or an object as JSON text. Bytes are in Base64, and a huge integer keeps its digits. */
export function spellNested(value: unknown): string {
  if (value instanceof Uint8Array) return base64(value);
  return JSON.stringify(value, (_, item: unknown) => asJson(item)) ?? '';
}

function asJson(item: unknown): unknown {
  if (typeof item === 'bigint')
    return Number.isSafeInteger(Number(item)) ? Number(item) : `${item}`;
  if (item instanceof Uint8Array) return base64(item);
  if (item instanceof Map) return Object.fromEntries(item);
  return ArrayBuffer.isView(item) ? Array.from(item as Float64Array) : (item ?? null);
}

function base64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}
