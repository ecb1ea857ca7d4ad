// The runs that outlive a reload. Each is a record, a model once it has one, and the file that it
// shares with other runs. They are written and deleted together.
import { createStore, delMany, get, getMany, keys, promisifyRequest, setMany } from 'idb-keyval';
import type { Inspection } from 'wasmboost';
import type { Row } from '../examples';
import type { Recipe } from '../recipe';

export interface Run {
  /** Also the name of its checkpoint. */
  id: string;
  fileName: string;
  label?: string;
  startedAt: number;
  /** Summed over the sittings of a run that was resumed. */
  elapsedMs: number;
  /** Absent if the rows are a data set, or the model came from a file. */
  origin?: Origin;
  /** Names the stored copy of its file, if there is one. */
  fileId?: string;
  fileBytes?: number;
  /** Absent until it has finished. */
  modelBytes?: number;
  wasStopped?: boolean;
  /** By its report's own metric, so that runs can be compared without opening them. */
  skill?: number;
  /** The visitor's choice, where it is not the model's own. */
  threshold?: number;
  examples: Row[];
}

/** What the Data screen knew when the run began. */
export interface Origin {
  recipe: Recipe;
  inspection: Inspection;
  sheets: string[];
}

export const store = createStore('wasmboost-workbench', 'runs');

const recordKey = (id: string) => ['record', id];
const modelKey = (id: string) => ['model', id];
const fileKey = (id: string) => ['file', id];

/** The newest first. */
export async function listRuns(): Promise<Run[]> {
  const records = (await keys(store)).filter((key) => Array.isArray(key) && key[0] === 'record');
  const runs = await getMany<Run | undefined>(records, store);
  return runs.filter((run) => run !== undefined).sort((a, b) => b.startedAt - a.startedAt);
}

/** Where the visitor wants no rows kept, the few that the screens show are not kept either. */
function asStored(run: Run): Run {
  const { origin } = run;
  if (!origin || origin.recipe.settings.keepsFile) return run;
  const columns = origin.inspection.columns.map((column) => ({ ...column, examples: [] }));
  const inspection = { ...origin.inspection, columns, preview: [] };
  return { ...run, origin: { ...origin, inspection }, examples: [] };
}

export async function saveRun(run: Run, parts: { model?: Uint8Array; file?: File }): Promise<void> {
  const entries: [IDBValidKey, unknown][] = [[recordKey(run.id), asStored(run)]];
  if (parts.model) entries.push([modelKey(run.id), parts.model]);
  if (run.fileId && !(await loadFile(run))) entries.push([fileKey(run.fileId), parts.file]);
  await setMany(entries, store);
}

/** Leaves a run alone that another tab has deleted. */
export function changeRun(id: string, changes: Partial<Run>): Promise<void> {
  return store('readwrite', (runs) => {
    const request = runs.get(recordKey(id));
    request.onsuccess = () => {
      if (request.result) runs.put({ ...request.result, ...changes }, recordKey(id));
    };
    return promisifyRequest(runs.transaction);
  });
}

export const loadModel = ({ id }: Run) => get<Uint8Array>(modelKey(id), store);

export async function loadFile({ fileId }: Run): Promise<File | undefined> {
  return fileId === undefined ? undefined : get<File>(fileKey(fileId), store);
}

export async function removeRun({ id, fileId }: Run): Promise<void> {
  const isShared = (await listRuns()).some((run) => run.id !== id && run.fileId === fileId);
  const file = fileId === undefined || isShared ? [] : [fileKey(fileId)];
  await delMany([recordKey(id), modelKey(id), ...file], store);
}
