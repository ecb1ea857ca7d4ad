export const PAGE_BYTES = 2 ** 16;
export const MOST_PAGES = 2 ** 16;
/** Enough for the module's stack and constants. */
const INITIAL_PAGES = 32;
/** 128 MiB. With less, an unshared memory that can grow is the better choice. */
const LEAST_MAXIMUM_PAGES = 2 ** 11;

/** A shared memory reserves its maximum at once, and phones refuse a large one. */
export function sharedMemory(): {
  memory: WebAssembly.Memory;
  maximum: number;
} {
  for (let maximum = MOST_PAGES; ; maximum /= 2) {
    try {
      const memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared: true });
      return { memory, maximum };
    } catch (cause) {
      if (maximum <= LEAST_MAXIMUM_PAGES) {
        throw new Error('the browser refused a shared memory', { cause });
      }
    }
  }
}
