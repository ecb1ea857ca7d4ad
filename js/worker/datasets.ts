import type { DataHandle } from '#wasm/threads';
import { DEFAULT_MEMORY_LIMIT } from '../protocol/messages.js';
import type { BuildRequest, DataInfo, DataStats, Roles } from '../protocol/messages.js';
import { WasmboostError } from '../common/errors.js';
import { nextTurn } from '../common/turn.js';
import type { Job } from './job.js';
import type { StoreRef, Stored } from './storage/platform.js';
import type { OpenStore, Stores } from './storage/stores.js';
import type { Wasm } from './wasm.js';

/** A data set, or as much of one as there was when making it failed. */
interface Held {
  handle?: DataHandle;
  stores: OpenStore[];
  /** What its name will refer to, until that is committed. */
  unnamed?: Stored & { store: StoreRef };
}

/** The data sets of this engine, by id, and the way to and from their names. */
export class Datasets {
  readonly #held = new Map<number, Held>();

  /** `mostBytes` is the size that the memory may grow to. */
  constructor(
    private readonly wasm: Wasm,
    private readonly stores: Stores,
    private readonly mostBytes: number,
  ) {}

  get(id: number): DataHandle {
    const handle = this.#held.get(id)?.handle;
    if (!handle) throw new WasmboostError('DISPOSED', 'The data set was disposed.');
    return handle;
  }

  stats(id: number): DataStats {
    return this.get(id).stats() as DataStats;
  }

  async build(job: Job, request: BuildRequest): Promise<DataInfo> {
    const { id, name, reference, roles, maxBin, keepRaw, binned, prefersCopy, preparing } = request;
    const cache = request.cache ?? this.stores.platform.defaultCache;
    const store = this.stores.create(cache, name);
    const held = this.#hold(id, store);
    const source = job.source(request.source);
    if (typeof reference === 'number') source.readLikeData(this.get(reference));
    else if (reference) source.readLikeModel(reference);
    const memoryLimit = this.#limit(request.memoryLimit);
    const paging = { options: { maxBin, keepRaw, binned, memoryLimit }, prefersCopy, preparing };
    held.handle = await this.wasm.DataHandle.build(job.handle, source, store.handle, paging);
    if (name === undefined) return this.#describe(id, roles);

    // The name can move to the new pages only once they are all written and their files closed.
    const bytes = await held.handle.save(job.handle, store.handle);
    const { rows, columns } = this.#describe(id, roles);
    const details = {
      rows,
      columnCount: columns.length,
      cache,
      bytes: this.stats(id).bytesInCache,
    };
    const entry = { name, savedAt: Date.now(), store: store.ref, roles, details };
    held.handle.free();
    held.handle = undefined;
    await store.handle.close();
    job.throwIfCancelled();
    held.unnamed = { entry, bytes, store: store.ref };
    const saved = this.#read(held, store.ref, name);
    held.handle = await this.#restore(job, held, saved, bytes, memoryLimit);
    return this.#describe(id, roles);
  }

  /**
   * Moves the name that a data set was built with to its pages, if they all read back whole. Until
   * then, they go with it.
   */
  commitName(id: number): Promise<void> {
    return this.#commit(id, () => Promise.resolve(true));
  }

  /** As `commitName`, but a data set that has the name already, even a damaged one, keeps it. */
  commitNameIfFree(id: number): Promise<void> {
    const { catalog } = this.stores.platform;
    return this.#commit(
      id,
      async (name) => !(await catalog.get('datasets', name).catch(() => 'damaged')),
    );
  }

  async open(job: Job, id: number, name: string, memoryLimit?: number): Promise<DataInfo> {
    const { catalog } = this.stores.platform;
    const held = this.#hold(id);
    let stored = await catalog.get('datasets', name);
    while (stored?.entry.store) {
      // The pages are safe once they are claimed. Until then, another tab may replace them.
      const store = this.#read(held, stored.entry.store, name);
      await store.claim();
      stored = await catalog.get('datasets', name);
      if (stored?.entry.store?.id !== store.ref.id) continue;
      held.handle = await this.#restore(job, held, store, stored.bytes, this.#limit(memoryLimit));
      return this.#describe(id, stored.entry.roles ?? {});
    }
    throw new WasmboostError(
      'NOT_FOUND',
      `No data set is named ${JSON.stringify(name)}. Dataset.list() shows those that exist.`,
    );
  }

  /** Returns whether there was one. Those who have it open keep it until they dispose of it. */
  delete(name: string): Promise<boolean> {
    return this.#rename(name, undefined);
  }

  async dispose(id: number): Promise<void> {
    const held = this.#held.get(id);
    this.#held.delete(id);
    held?.handle?.free();
    for (const store of held?.stores ?? []) await store.close();
  }

  async #commit(id: number, mayTake: (name: string) => Promise<boolean>): Promise<void> {
    const held = this.#held.get(id);
    const stored = held?.unnamed;
    if (!stored || !(await mayTake(stored.entry.name))) return;
    const { name } = stored.entry;
    await this.#verify(stored.store, name, stored.bytes);
    // Verifying takes a while, in which another tab may have written the name.
    if (!(await mayTake(name))) return;
    held.unnamed = undefined;
    await this.#rename(name, stored);
  }

  /** Opens the store afresh, as a later reader will: an open file outlives its deletion. */
  async #verify(ref: StoreRef, name: string, record: Uint8Array): Promise<void> {
    // A call that has begun to commit is past its last report, and cannot be cancelled.
    const noProgress = Uint32Array.of(0);
    const job = new this.wasm.JobHandle({ pause: nextTurn, report() {} }, 1, noProgress);
    const store = this.stores.open(ref, name);
    try {
      await store.handle.verify(job, record);
    } finally {
      job.free();
      await store.close();
    }
  }

  /** Gives a name to other pages, or to none, and deletes those that had it. */
  async #rename(name: string, stored: Stored | undefined): Promise<boolean> {
    const { catalog } = this.stores.platform;
    const old = await catalog.get('datasets', name).catch(() => 'damaged' as const);
    await (stored ? catalog.put('datasets', stored) : catalog.delete('datasets', name));
    if (old === 'damaged') await this.stores.collectAll();
    else if (old?.entry.store) await this.stores.collect(old.entry.store, name);
    return old !== undefined;
  }

  #hold(id: number, ...stores: OpenStore[]): Held {
    const held = { stores };
    this.#held.set(id, held);
    return held;
  }

  #read(held: Held, ref: StoreRef, name: string): OpenStore {
    const store = this.stores.open(ref, name);
    held.stores.push(store);
    return store;
  }

  #restore(job: Job, held: Held, saved: OpenStore, record: Uint8Array, memoryLimit: number) {
    const scratch = this.stores.create(saved.ref.cache);
    held.stores.push(scratch);
    return this.wasm.DataHandle.open(job.handle, record, saved.handle, scratch.handle, memoryLimit);
  }

  #describe(id: number, roles: Roles): DataInfo {
    return { ...(this.get(id).describe() as DataInfo), roles };
  }

  /** Pages get a quarter of what the platform granted by default, and three quarters at most. */
  #limit(given: number | undefined): number {
    const limit = given ?? Math.min(DEFAULT_MEMORY_LIMIT, this.mostBytes / 4);
    return Math.floor(Math.min(limit, this.mostBytes * 0.75));
  }
}
