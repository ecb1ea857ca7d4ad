// What this browser holds, kept true in every tab.
import { computed, signal } from '@preact/signals';
import { Checkpoint, Dataset, listStorage } from 'wasmboost';
import type { StoredItem } from 'wasmboost';
import { plainly, problemOf } from '../problems';
import { claimedRuns } from '../storage/claims';
import { adoptFirstRelease, heldOutRowsOf, trainingRowsOf } from '../storage/first-release';
import { listRuns, removeRun } from '../storage/runs';
import type { Run } from '../storage/runs';
import { announcement, attempt } from './app';

/** A tab that closes tells no other, so what is in use is looked at again. */
const LOOK_AGAIN_MS = 1500;

interface Saved {
  runs: Run[];
  /** The ids of those that some tab is training. */
  claimed: string[];
  /** wasmboost's own. */
  items: StoredItem[];
  problem?: string;
}

/** Undefined until it is known. */
export const saved = signal<Saved>();

const otherTabs = new BroadcastChannel('wasmboost-workbench');
let [listings, latestShown] = [0, 0];
let nextLook: ReturnType<typeof setTimeout> | undefined;

export function itemsOf({ id }: Run): StoredItem[] {
  const names = [id, trainingRowsOf(id), heldOutRowsOf(id)];
  return saved.value?.items.filter(({ name = '' }) => names.includes(name)) ?? [];
}

export const isInUse = (run: Run) =>
  saved.value?.claimed.includes(run.id) || itemsOf(run).some(({ inUse }) => inUse);

/** What belongs to no run. */
export const leftovers = computed(() => {
  const owned = new Set(saved.value?.runs.flatMap(itemsOf));
  return saved.value?.items.filter((item) => !owned.has(item)) ?? [];
});

export async function refresh(): Promise<void> {
  const listing = ++listings;
  const found = await Promise.all([listRuns(), claimedRuns(), listStorage()]).then(
    ([runs, claimed, items]): Saved => ({ runs, claimed, items }),
    (thrown): Saved => ({ runs: [], claimed: [], items: [], problem: plainly(problemOf(thrown)) }),
  );
  if (listing < latestShown) return;
  [saved.value, latestShown] = [found, listing];
  clearTimeout(nextLook);
  const isBusy = found.claimed.length > 0 || found.items.some(({ inUse }) => inUse);
  if (isBusy) nextLook = setTimeout(refresh, LOOK_AGAIN_MS);
}

export function noteChange(): Promise<void> {
  otherTabs.postMessage('changed');
  return refresh();
}

/** Listing also has wasmboost delete the rows that closed tabs left. */
export async function watchStorage(): Promise<void> {
  // If storage is switched off, the listing says so.
  await listStorage()
    .then(adoptFirstRelease)
    .catch(() => {});
  otherTabs.addEventListener('message', refresh);
  addEventListener('focus', refresh);
  await refresh();
}

async function deleteItem({ kind, name }: StoredItem): Promise<void> {
  if (name !== undefined) await (kind === 'dataset' ? Dataset : Checkpoint).delete(name);
}

export async function deleteWhole(run: Run): Promise<void> {
  for (const item of itemsOf(run)) await deleteItem(item);
  await removeRun(run);
}

/** What some tab is working on stays, and stays in the list. */
export function deleteSaved(runs: Run[], items: StoredItem[] = []): Promise<void> {
  return attempt('It could not be deleted', async () => {
    await refresh();
    try {
      for (const run of runs) if (!isInUse(run)) await deleteWhole(run);
      for (const item of items) if (!item.inUse) await deleteItem(item);
    } finally {
      await noteChange();
    }
    announcement.value = runs.some(isInUse)
      ? 'A tab is still training, so its run stays.'
      : 'Deleted.';
  });
}
