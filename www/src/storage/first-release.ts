// Takes over what the first release of this page stored. It kept no file, but two data sets a run.
import { del, get, keys } from 'idb-keyval';
import type { StoredItem } from 'wasmboost';
import type { Row } from '../examples';
import { listRuns, saveRun, store } from './runs';

interface Notes {
  savedAt: number;
  facts: { origin: { fileName: string }; plan: { label: { name: string } }; examples: Row[] };
  result?: { bytes: Uint8Array; run: { elapsedMs: number } };
}

export const trainingRowsOf = (id: string) => `${id}, training`;
export const heldOutRowsOf = (id: string) => `${id}, held out`;

/** Makes a run of each of its notes, and of each data set that has lost its notes. */
export async function adoptFirstRelease(items: StoredItem[]): Promise<void> {
  // It parked rows there while it read a file.
  indexedDB.deleteDatabase('wasmboost-workbench-spool');
  for (const id of (await keys(store)).filter((key) => typeof key === 'string')) {
    const notes = await get<Notes>(id, store);
    if (!notes) continue;
    const { savedAt: startedAt, facts, result } = notes;
    const names = { id, fileName: facts.origin.fileName, label: facts.plan.label.name };
    const outcome = { elapsedMs: result?.run.elapsedMs ?? 0, modelBytes: result?.bytes.length };
    const run = { ...names, ...outcome, startedAt, examples: facts.examples };
    await saveRun(run, { model: result?.bytes });
    await del(id, store);
  }
  const known = new Set((await listRuns()).map(({ id }) => id));
  for (const { name = '', savedAt } of items) {
    const id = name.slice(0, -trainingRowsOf('').length);
    if (name !== trainingRowsOf(id) || known.has(id)) continue;
    await saveRun({ id, fileName: id, startedAt: Number(savedAt), elapsedMs: 0, examples: [] }, {});
  }
}
