// The model on show, its report and its threshold.
import { batch, computed, signal } from '@preact/signals';
import { assess, Dataset, Model } from 'wasmboost';
import type { Feature, Report } from 'wasmboost';
import type { Row } from '../examples';
import { sourceOf } from '../recipe';
import type { Reader, Reading, TableFile } from '../recipe';
import { heldOutRowsOf } from '../storage/first-release';
import { changeRun, loadFile, loadModel } from '../storage/runs';
import type { Run } from '../storage/runs';
import { attempt, goTo, waitFor } from './app';
import { restoreTable } from './data';
import { noteChange } from './saved';

export interface Shown {
  /** As it was trained or opened, with its own threshold. */
  model: Model;
  run: Run;
  isFromFile?: boolean;
}

export const shown = signal<Shown>();
export const report = signal<Report>();
/** The file that `report` is of, if not the one that the model learned from. */
export const testedOn = signal<string>();
export const examples = signal<Row[]>([]);
/** The visitor's choice, where it is not the model's own. */
export const chosenThreshold = signal<number>();

const withChoice = (model: Model, threshold?: number) =>
  threshold === undefined ? model : model.withThreshold(threshold);

/** What is downloaded, and what scores a file. */
export const finalModel = computed(
  () => shown.value && withChoice(shown.value.model, chosenThreshold.value),
);

/** Without a report there is only the model to go by, and some files do not hold their gains. */
export const importanceBasis = computed(() => {
  const model = shown.value?.model;
  if (report.value?.importance.length) return 'rows';
  if (!model?.treeCount) return 'weights';
  return Object.values(model.importance('total_gain')).some(Boolean) ? 'gains' : 'splits';
});

/** Each column's share, the largest first. */
export const importance = computed((): readonly { column: string; share: number }[] => {
  if (report.value?.importance.length) return report.value.importance;
  const measure = importanceBasis.value === 'gains' ? 'total_gain' : 'weight';
  const scores = Object.entries(shown.value?.model.importance(measure) ?? {});
  const total = scores.reduce((sum, [, score]) => sum + Math.abs(score), 0) || 1;
  const shares = scores.map(([column, score]) => ({ column, share: Math.abs(score) / total }));
  return shares.sort((a, b) => b.share - a.share);
});

/** The model's features, the most important first. */
export const rankedFeatures = computed(() => {
  const shares = new Map(importance.value.map(({ column, share }) => [column, share]));
  const shareOf = ({ name }: Feature) => shares.get(name) ?? 0;
  return [...(shown.value?.model.features ?? [])].sort((a, b) => shareOf(b) - shareOf(a));
});

export function showModel(next: Shown, found = next.model.report): void {
  batch(() => {
    shown.value = next;
    report.value = found;
    testedOn.value = undefined;
    examples.value = next.run.examples;
    chosenThreshold.value = next.run.threshold;
  });
}

export function chooseThreshold(threshold: number): void {
  chosenThreshold.value = threshold === shown.value?.model.threshold ? undefined : threshold;
}

export function keepThreshold(): Promise<void> {
  return attempt('The threshold could not be saved', async () => {
    if (!shown.value) return;
    await changeRun(shown.value.run.id, { threshold: chosenThreshold.value });
    await noteChange();
  });
}

export async function openModelFile(file: File): Promise<void> {
  const model = await waitFor(`Opening ${file.name}`, () => Model.load(file));
  const label = model.labelNames.join(', ') || undefined;
  const run = { id: '', fileName: file.name, label, startedAt: 0, elapsedMs: 0, examples: [] };
  showModel({ model, run, isFromFile: true });
}

async function storedModel(run: Run): Promise<Model> {
  const bytes = await loadModel(run);
  if (!bytes) throw new Error('It has been deleted.');
  return Model.load(bytes);
}

export const exportedModel = async (run: Run) => withChoice(await storedModel(run), run.threshold);

/** A model of the first release has no report, but its held-out rows may still be stored. */
async function assessHeldOut(model: Model, { id }: Run): Promise<Report> {
  const rows = await Dataset.open(heldOutRowsOf(id));
  return assess(model, rows).finally(() => rows.dispose());
}

export function reopen(run: Run): Promise<void> {
  return attempt('The model could not be opened', async () => {
    const [model, found, file] = await waitFor('Opening the model', async () => {
      const model = await storedModel(run);
      const found = model.report ?? (await assessHeldOut(model, run).catch(() => undefined));
      return [model, found, await loadFile(run)] as const;
    });
    restoreTable(run.origin, file);
    showModel({ model, run }, found);
    goTo('results');
  });
}

/** The file that the model learned from is read as it was then. */
export function knownReading(file: File, reader: Reader): Reading {
  const recipe = shown.value?.run.origin?.recipe;
  return recipe?.fileName === file.name && recipe.reader === reader ? recipe.reading : {};
}

/** Reports on the model by a file that has the answers in the column `label`. */
export async function testOn(table: TableFile, label: string, rows: Row[]): Promise<void> {
  const [tested, model] = [shown.value, finalModel.value];
  if (!model) return;
  const found = await waitFor(`Testing on ${table.file.name}`, (signal) =>
    assess(model, sourceOf(table), { label, signal, onWarning() {} }),
  );
  if (shown.value !== tested) return;
  batch(() => {
    report.value = found;
    testedOn.value = table.file.name;
    examples.value = rows;
  });
}
