// One run of `autoTrain` at a time.
import { computed, signal } from '@preact/signals';
import { autoTrain, Checkpoint, Dataset, engineInfo } from 'wasmboost';
import type { AutoTrainOptions, EngineInfo, Model, Status } from 'wasmboost';
import { examplesOf } from '../examples';
import { isAbort, problemOf } from '../problems';
import { fileIdOf, sourceOf, trainingOptions } from '../recipe';
import type { Choices, Recipe } from '../recipe';
import { whileClaimed } from '../storage/claims';
import { trainingRowsOf } from '../storage/first-release';
import { changeRun, listRuns, loadFile, removeRun, saveRun } from '../storage/runs';
import type { Run } from '../storage/runs';
import { announcement, attempt, failure, goTo, screen } from './app';
import * as data from './data';
import { showModel, shown } from './model';
import { noteChange } from './saved';

const SAVE_EVERY_MS = 1000;

export interface Job {
  run: Run;
  /** Ends the search, and keeps the best model so far. */
  stop: AbortController;
  /** Ends it with nothing. */
  cancel: AbortController;
}

export const job = signal<Job>();
export const status = signal<Status>();
export const engine = signal<EngineInfo>();

/** The recipe that Train would follow now. */
export const recipe = computed((): Recipe | undefined => {
  if (!data.table.value) return undefined;
  const { file, reader, reading } = data.table.value;
  const [choices, settings] = [data.choices.value, data.settings.value];
  return { fileName: file.name, fileId: fileIdOf(file), reader, reading, choices, settings };
});

export async function train(): Promise<void> {
  const [file, inspection] = [data.table.value?.file, data.inspection.value];
  if (!file || !inspection || !recipe.value || !data.canTrain.value) return;
  const { fileId, choices, settings } = recipe.value;
  const run: Run = {
    id: `run ${crypto.getRandomValues(new Uint32Array(2)).join('')}`,
    fileName: file.name,
    label: choices.label,
    startedAt: Date.now(),
    elapsedMs: 0,
    origin: { recipe: recipe.value, inspection, sheets: data.sheets.value },
    ...(settings.keepsFile && { fileId, fileBytes: file.size }),
    examples: [],
  };
  await carryOut(run, file, false);
}

export function resume(run: Run): Promise<void> {
  return attempt('The run could not be resumed', async () => {
    const file = await loadFile(run);
    if (run.origin && !file) throw new Error('Its file was not kept. Open that, and train again.');
    data.restoreTable(run.origin, file);
    await carryOut(run, file, true);
  });
}

/** Whether the model on show was made from the open table, as it is chosen now. */
export const isUpToDate = computed(() => {
  const made = shown.value?.run.origin?.recipe;
  return made !== undefined && JSON.stringify(made) === JSON.stringify(recipe.value);
});

export async function trainAgainWith(changes: Partial<Choices>): Promise<void> {
  await data.choose(changes);
  if (data.canTrain.value) await train();
  else goTo('data');
}

async function carryOut(run: Run, file: File | undefined, isResumed: boolean): Promise<void> {
  if (job.value) return;
  const mine = { run, stop: new AbortController(), cancel: new AbortController() };
  [job.value, status.value, failure.value] = [mine, undefined, undefined];
  goTo('train');
  await whileClaimed(run.id, () => trainAndKeep(mine, file, isResumed));
  job.value = undefined;
  await noteChange();
}

async function trainAndKeep(mine: Job, file: File | undefined, isResumed: boolean): Promise<void> {
  const { run } = mine;
  // Training need not wait for a large file to be copied, nor fail if there is no room for it.
  const storing = saveRun(run, { file }).then(noteChange, () => {});
  try {
    engine.value = await engineInfo();
    await finish(mine, await fit(mine, file), file, storing);
  } catch (thrown) {
    const reader = run.origin?.recipe.reader;
    if (!isAbort(thrown))
      failure.value = { title: 'Training failed', problem: problemOf(thrown), reader };
    await storing;
    if (!isResumed) await forget(run);
  }
}

async function fit({ run, stop, cancel }: Job, file?: File): Promise<Model> {
  const control: AutoTrainOptions = {
    signal: cancel.signal,
    stopSignal: stop.signal,
    checkpoint: { name: run.id, everyMs: SAVE_EVERY_MS, onMismatch: 'restart' },
    onProgress: (now) => (status.value = { ...now, elapsedMs: run.elapsedMs + now.elapsedMs }),
    periodic: [{ everyMs: SAVE_EVERY_MS, run: () => keepTime(run) }],
  };
  if (!run.origin || !file) {
    const rows = await Dataset.open(trainingRowsOf(run.id));
    return autoTrain(rows, control).finally(() => rows.dispose());
  }
  const { recipe } = run.origin;
  const storage = { memoryLimit: recipe.settings.memoryLimit };
  return autoTrain(sourceOf({ ...recipe, file }), {
    ...trainingOptions(recipe),
    storage,
    ...control,
  });
}

function keepTime({ id, elapsedMs }: Run): Promise<void> {
  const changes = { elapsedMs: status.value?.elapsedMs ?? elapsedMs };
  return changeRun(id, changes).catch(() => {});
}

async function finish(
  { run: begun, stop }: Job,
  model: Model,
  file: File | undefined,
  storing: Promise<void>,
) {
  const recipe = begun.origin?.recipe;
  const bytes = model.save();
  const run: Run = {
    ...begun,
    label: begun.label ?? model.labelNames[0],
    elapsedMs: status.value?.elapsedMs ?? begun.elapsedMs,
    modelBytes: bytes.length,
    wasStopped: stop.signal.aborted,
    skill: model.report?.metrics[model.report.metric]?.skill,
    examples:
      recipe && file
        ? await examplesOf({ ...recipe, file }, recipe.choices.types).catch(() => [])
        : begun.examples,
  };
  await storing;
  await attempt('This browser would not keep the model. Download it before you leave', async () => {
    const hasFile = (await listRuns()).some(({ id }) => id === run.id);
    const kept = hasFile ? run : { ...run, fileId: undefined, fileBytes: undefined };
    await saveRun(kept, { model: bytes, file });
  });
  showModel({ model, run });
  announcement.value = 'The model is ready.';
  if (screen.value === 'train') goTo('results');
}

/** What cannot be deleted now stays in the list of saved runs. */
async function forget(run: Run): Promise<void> {
  await Promise.allSettled([Checkpoint.delete(run.id), removeRun(run)]);
}
