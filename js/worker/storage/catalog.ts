import type { Collection } from '../../protocol/messages.js';
import { WasmboostError } from '../../common/errors.js';
import { isRecord } from '../../common/options.js';
import { SAVED, isStoreId } from './platform.js';
import type { Catalog, Entry, StoreRef, Stored } from './platform.js';

const LASTING_CACHES: unknown[] = ['indexeddb', 'opfs', 'file'];

/** What was read back, which may be anything. */
export interface Unchecked {
  entry: unknown;
  bytes: unknown;
  /** For a message: where it is kept. */
  place: string;
}

/** Where a platform keeps its catalog. */
export interface Records extends Pick<Catalog, 'put' | 'delete'> {
  get(collection: Collection, name: string): Promise<Unchecked | undefined>;
  /** One for each record, damaged or not. */
  entries(collection: Collection): Promise<unknown[]>;
}

/** A catalog that trusts nothing it reads back. */
export class CheckedCatalog implements Catalog {
  constructor(private readonly records: Records) {}

  async get(collection: Collection, name: string): Promise<Stored | undefined> {
    const record = await this.records.get(collection, name);
    if (!record) return undefined;
    const { entry, bytes, place } = record;
    if (isEntry(collection, entry) && entry.name === name && bytes instanceof Uint8Array) {
      return { entry, bytes };
    }
    const message = `What is kept as ${JSON.stringify(name)}, in ${place}, is damaged. Delete it.`;
    throw new WasmboostError('STORAGE_CORRUPT', message);
  }

  async list(collection: Collection): Promise<Entry[]> {
    return (await this.records.entries(collection)).filter((entry) => isEntry(collection, entry));
  }

  async countDamaged(collection: Collection): Promise<number> {
    const entries = await this.records.entries(collection);
    return entries.filter((entry) => !isEntry(collection, entry)).length;
  }

  put(collection: Collection, stored: Stored): Promise<void> {
    return this.records.put(collection, stored);
  }

  delete(collection: Collection, name: string): Promise<void> {
    return this.records.delete(collection, name);
  }

  /** An entry that cannot be read may yet be restored, and could be that of any saved store. */
  async unnamed(stores: StoreRef[]): Promise<StoreRef[]> {
    const isTemporary = ({ id }: StoreRef) => !id.startsWith(SAVED);
    if (stores.every(isTemporary)) return stores;
    const entries = await this.records.entries('datasets').catch(() => [undefined]);
    const isUnnamed = ({ id }: StoreRef) =>
      entries.every((entry) => isEntry('datasets', entry) && entry.store?.id !== id);
    return stores.filter((store) => isTemporary(store) || isUnnamed(store));
  }
}

function isEntry(collection: Collection, value: unknown): value is Entry {
  if (!isRecord(value)) return false;
  const { name, savedAt, details, store, roles = {} } = value;
  const isListable = typeof name === 'string' && typeof savedAt === 'number' && isRecord(details);
  if (collection === 'checkpoints') return isListable;
  const hasStore = isRecord(store) && LASTING_CACHES.includes(store.cache) && isStoreId(store.id);
  return isListable && hasStore && isRecord(roles);
}
