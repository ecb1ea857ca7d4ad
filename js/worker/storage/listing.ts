import type { StoredItem } from '../../protocol/stored.js';
import { inStorage } from './failure.js';
import { type Entry, type Platform, checkpointLock } from './platform.js';
import type { Stores } from './stores.js';

/** Sweeps, and lists all that is left. */
export async function listStorage(stores: Stores): Promise<StoredItem[]> {
  const { platform } = stores;
  await Promise.all([stores.collectAll(), platform.sweep()]);
  // In this order, pages that get their name meanwhile are listed once.
  const found = await platform.stores();
  const datasets = await platform.catalog.list('datasets');
  const checkpoints = await platform.catalog.list('checkpoints');
  const caches = found.filter(({ id }) => !datasets.some(({ store }) => store?.id === id));
  const items = await Promise.all([
    ...byName(datasets).map((entry) => named(platform, 'dataset', entry)),
    ...byName(checkpoints).map((entry) => named(platform, 'checkpoint', entry)),
    ...caches.map(async ({ id }) => cache(await platform.isLocked(id))),
  ]);
  const privateStores = await inStorage(() => platform.privateStores?.() ?? []);
  return [
    ...items,
    ...privateStores.map(({ inUse }) => cache(inUse)),
    ...(await damaged(platform, 'dataset')),
    ...(await damaged(platform, 'checkpoint')),
  ];
}

type NamedKind = 'dataset' | 'checkpoint';

export function byName(entries: Entry[]): Entry[] {
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function named(platform: Platform, kind: NamedKind, entry: Entry): Promise<StoredItem> {
  const { name, details, savedAt, store } = entry;
  const inUse = await platform.isLocked(store?.id ?? checkpointLock(name));
  return { kind, name, bytes: Number(details.bytes), savedAt: new Date(savedAt), inUse };
}

function cache(inUse: boolean): StoredItem {
  return { kind: 'cache', inUse };
}

async function damaged({ catalog }: Platform, kind: NamedKind): Promise<StoredItem[]> {
  const length = await catalog.countDamaged(`${kind}s`);
  return Array.from({ length }, () => ({ kind, inUse: false }));
}
