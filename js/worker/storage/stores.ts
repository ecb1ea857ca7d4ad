import type { StoreHandle } from '#wasm/threads';
import type { Cache } from '../../protocol/messages.js';
import { WasmboostError } from '../../common/errors.js';
import type { Wasm } from '../wasm.js';
import { SAVED } from './platform.js';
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

  /** A new, empty store. It touches no storage before its first page. */
  create(cache: Cache, prefix: string): OpenStore {
    return this.open({ cache, id: prefix + this.wasm.randomId() }, true);
  }

  open(ref: StoreRef, writable: boolean): OpenStore {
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
      await this.collect(ref);
    };
    return { ref, handle, claim, close };
  }

  /** `what` begins the message if the lock stays taken. */
  async lock(name: string, mode: 'shared' | 'exclusive', what: string): Promise<Unlock> {
    for (let attempt = 0; attempt < LINGER_MS / LOCK_RETRY_MS; attempt++) {
      const unlock = await this.platform.tryLock(name, mode);
      if (unlock) return unlock;
      // At random, so that two contenders do not meet again.
      await sleep(LOCK_RETRY_MS * (0.5 + Math.random()));
    }
    const holder = this.platform.describeLock?.(name) ?? '';
    throw new WasmboostError('BUSY', `${what} is in use by another call, tab or process.${holder}`);
  }

  /** Deletes a store that nobody has open and no name refers to. A failure leaves it to a sweep. */
  async collect(store: StoreRef): Promise<void> {
    const unlock = await this.platform.tryLock(store.id, 'exclusive').catch(() => undefined);
    if (!unlock) return;
    const deleteUnlessNamed = async () => {
      const entries = store.id.startsWith(SAVED)
        ? await this.platform.catalog.list('datasets')
        : [];
      if (entries.every((entry) => entry.store?.id !== store.id)) {
        await this.platform.deleteStore(store);
      }
    };
    await deleteUnlessNamed()
      .finally(unlock)
      .catch(() => {});
  }

  /** Deletes what dead tabs and processes have left, and then what those that were dying have. */
  async sweep(): Promise<void> {
    const found = await this.platform.stores();
    for (const store of found) await this.collect(store);
    await sleep(LINGER_MS);
    for (const store of found) await this.collect(store);
  }
}
