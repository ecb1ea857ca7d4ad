import type { Cache, Roles, Collection } from '../../protocol/messages.js';

/** One data set's pages. The id of a store that a name may refer to starts with `SAVED`. */
export interface StoreRef {
  cache: Cache;
  id: string;
}

export const SAVED = 'saved-';
export const TEMPORARY = 'temporary-';

export const checkpointLock = (name: string) => `checkpoint ${name}`;

/** Only what has such a name is ever deleted: the user's own files may lie beside it. */
export function isStoreId(id: unknown): boolean {
  return typeof id === 'string' && /^(saved|temporary)-[0-9a-f]{32}$/.test(id);
}

/** What is listed about something with a name. */
export interface Entry {
  name: string;
  /** Milliseconds since 1970. */
  savedAt: number;
  /** Of a data set. */
  store?: StoreRef;
  roles?: Roles;
  /** What else the user is shown. */
  details: Record<string, number | string>;
}

export interface Stored {
  entry: Entry;
  bytes: Uint8Array;
}

/** Things by name. A change is whole or not at all. */
export interface Catalog {
  get(collection: Collection, name: string): Promise<Stored | undefined>;
  /** Leaves out what is damaged. */
  list(collection: Collection): Promise<Entry[]>;
  countDamaged(collection: Collection): Promise<number>;
  /** Those of `stores` that certainly belong to no data set. */
  unnamed(stores: StoreRef[]): Promise<StoreRef[]>;
  put(collection: Collection, stored: Stored): Promise<void>;
  delete(collection: Collection, name: string): Promise<void>;
}

export type Unlock = () => Promise<void>;

/** The storage of a browser's origin, or of a folder in Node. Other tabs or processes share it. */
export interface Platform {
  readonly defaultCache: Cache;
  readonly catalog: Catalog;
  /** Takes a lock if it is free. It goes by itself when its holder dies. */
  tryLock(name: string, mode: 'shared' | 'exclusive'): Promise<Unlock | undefined>;
  /** Whether anyone holds a lock. Unlike trying to take it, asking is in nobody's way. */
  isLocked(name: string): Promise<boolean>;
  /** For a message: what holds a lock, where the user can see that. */
  describeLock?(name: string): string;
  /** The database or folder that Rust opens for a store. */
  place(store: StoreRef): string;
  /** The stores that other engines may have left. */
  stores(): Promise<StoreRef[]>;
  /** The stores that `stores` leaves out, since they go with the engines that made them. */
  privateStores?(): { inUse: boolean }[];
  deleteStore(store: StoreRef): Promise<void>;
  /** Deletes what dead engines have left besides stores. It never fails. */
  sweep(): Promise<void>;
}
