import type { StoreHandle } from '#wasm/threads';
import type { Cache } from '../../protocol/messages.js';
import { WasmboostError } from '../../common/errors.js';
import type { Wasm } from '../wasm.js';
import { SAVED, TEMPORARY } from './platform.js';
import type { Platform, StoreRef, Unlock } from './platform.js';

/** A page store in use. While any tab has one open, its pages stay. */
export interface OpenStore {
  ref: StoreRef;
  handle: StoreHandle;
  /** Takes the lock now, and not when the first page is written or read. */
  claim(): Promise<unknown>;
  /** Also deletes the pages, unless a name or another tab holds on to them. */
  close(): Promise<void>;
}

/** A worker that is ended in the middle of its work can hold its locks for seconds more. */
const LINGER_MS = 4000;
const LOCK_RETRY_MS = 100;

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Decides how long pages live. */
export class Stores {
  constructor(
    private readonly wasm: Wasm,
    readonly platform: Platform,
  ) {}

  /** A new, empty store, which may later get `name`. It touches no storage before its first page. */
  create(cache: Cache, name?: string): OpenStore {
    const id = (name === undefined ? TEMPORARY : SAVED) + this.wasm.randomId();
    return this.#open({ cache, id }, name, true);
  }

  /** For reading, a store that was created for `name`. */
  open(ref: StoreRef, name: string): OpenStore {
    return this.#open(ref, name, false);
  }

  #open(ref: StoreRef, name: string | undefined, writable: boolean): OpenStore {
    let locked: Promise<Unlock> | undefined;
    const claim = async () => {
      if (ref.cache !== 'memory') await (locked ??= this.lock(ref.id, 'shared', 'The cache'));
      return this.platform.place(ref);
    };
    const handle = new this.wasm.StoreHandle(ref.cache, claim, writable);
    const close = async () => {
      await handle.close();
      handle.free();
      const unlock = await locked?.catch(() => undefined);
      if (!unlock) return;
      await unlock().catch(() => {});
      await this.collect(ref, name);
    };
    return { ref, handle, claim, close };
  }

  /** `what` begins the message if the lock stays taken. */
  async lock(name: string, mode: 'shared' | 'exclusive', what: string): Promise<Unlock> {
    const start = performance.now();
    for (let attempt = 0; attempt < 3 || performance.now() - start < LINGER_MS; attempt++) {
      const unlock = await this.platform.tryLock(name, mode);
      if (unlock) return unlock;
      // At random, so that two contenders do not meet again.
      await sleep(LOCK_RETRY_MS * (0.5 + Math.random()));
    }
    const holder = this.platform.describeLock?.(name) ?? '';
    throw new WasmboostError('BUSY', `${what} is in use by another call, tab or process.${holder}`);
  }

  /**
   * Deletes a store that nobody has open and no name refers to. A failure leaves it to a sweep.
   * Given the one `name` that could refer to it, damage to other data sets does not hold it up.
   */
  async collect(store: StoreRef, name?: string): Promise<void> {
    const { catalog } = this.platform;
    const isUnnamed = async () =>
      name === undefined
        ? (await catalog.unnamed([store])).length > 0
        : (await catalog.get('datasets', name))?.entry.store?.id !== store.id;
    const unlock = await this.platform.tryLock(store.id, 'exclusive').catch(() => undefined);
    if (!unlock) return;
    await isUnnamed()
      .then((unnamed) => (unnamed ? this.platform.deleteStore(store) : undefined))
      .finally(unlock)
      .catch(() => {});
  }

  /** Collects every store that has no name. */
  async collectAll(): Promise<void> {
    await this.#collectUnnamed(await this.platform.stores().catch(() => []));
  }

  /** Deletes what dead tabs and processes have left, and then what those that were dying have. */
  async sweep(): Promise<void> {
    const found = await this.platform.stores().catch(() => []);
    await Promise.all([this.#collectUnnamed(found), this.platform.sweep()]);
    await sleep(LINGER_MS);
    await this.#collectUnnamed(found);
  }

  async #collectUnnamed(stores: StoreRef[]): Promise<void> {
    const unnamed = await this.platform.catalog.unnamed(stores);
    await Promise.all(unnamed.map((store) => this.collect(store)));
  }
}
