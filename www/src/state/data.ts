// The open table, what the visitor has chosen for it, and what `inspect` makes of the two.
import { batch, computed, signal } from '@preact/signals';
import { inspect } from 'wasmboost';
import type { InspectedColumn, Inspection } from 'wasmboost';
import { listSheets } from 'wasmboost/xlsx';
import { formatCount, plural, quoted } from '../format';
import { isAbort, plainly, problemOf } from '../problems';
import type { Problem } from '../problems';
import { columnOptions, DEFAULT_SETTINGS, NO_CHOICES, sourceOf, withoutBlanks } from '../recipe';
import type { Choices, Reader, Reading, Settings, TableFile } from '../recipe';
import type { Origin } from '../storage/runs';
import { waitFor } from './app';

const MOST_CLASSES = 100;

export const table = signal<TableFile>();
/** A workbook's sheets, or the tables of a JSON file that has several. */
export const sheets = signal<string[]>([]);
export const choices = signal(NO_CHOICES);
export const settings = signal(DEFAULT_SETTINGS);
/** The last that succeeded, so that a choice which fails can still be undone. */
export const inspection = signal<Inspection>();
/** Why the table cannot be read as chosen. */
export const trouble = signal<Problem>();
/** Whether `inspection` or `trouble` is of the present choices. */
export const isInspected = signal(false);

export const labelColumn = computed(() =>
  inspection.value?.columns.find(({ name }) => name === choices.value.label),
);

/** Those that wasmboost left out of its own accord. It notes each, and none that it was told to. */
export const unfitColumns = computed(() => {
  const { columns = [], notes = [] } = inspection.value ?? {};
  const noted = new Set(notes.map(({ column }) => column));
  const unfit = columns.filter(({ name, role }) => role === 'unused' && noted.has(name));
  return new Set(unfit.map(({ name }) => name));
});

/** How many classes a label has; 0 if it is a quantity. */
export function classCount({ type, distinct, examples }: InspectedColumn): number {
  const isYesOrNo = distinct === 2 && examples.every((it) => it === 0 || it === 1);
  return type === 'time' || (type === 'number' && !isYesOrNo) ? 0 : distinct;
}

/** Why there is nothing to learn about the chosen label, if that is so. */
export const obstacle = computed(() => {
  const label = labelColumn.value;
  if (!label || !isInspected.value || trouble.value) return undefined;
  const name = quoted(label.name);
  if (label.distinct < 2) return `${name} does not vary, so there is nothing to learn.`;
  if (classCount(label) > MOST_CLASSES) {
    return `${name} has ${formatCount(label.distinct)} different values, too many to tell apart.`;
  }
  const hasFeatures = inspection.value?.columns.some(({ used }) => used);
  return hasFeatures ? undefined : 'No column is left to learn from. Tick one below.';
});

export const canTrain = computed(
  () => Boolean(labelColumn.value) && isInspected.value && !trouble.value && !obstacle.value,
);

/** Whether the layout has changed since the choices were checked against the columns' names. */
let mayBeRenamed = false;

type Verdict = { found?: Inspection; problem?: Problem };

function look(at: TableFile, chosen: Choices, { derivesColumns }: Settings): Promise<Verdict> {
  const text = `Reading ${at.file.name}`;
  return waitFor(text, async (signal, say) => {
    try {
      const found = await inspect(sourceOf(at), {
        ...columnOptions(chosen),
        prepare: derivesColumns,
        signal,
        onProgress: ({ rows }) => say(rows > 0 ? `${text}: ${plural(rows, 'row')}` : text),
      });
      return { found };
    } catch (thrown) {
      if (isAbort(thrown)) throw thrown;
      return { problem: problemOf(thrown) };
    }
  });
}

function show({ found, problem }: Verdict): void {
  batch(() => {
    if (found) inspection.value = found;
    if (problem?.advice?.choices) sheets.value = [...problem.advice.choices];
    trouble.value = problem;
    isInspected.value = true;
  });
}

/** Fails if no control on the Data screen could make the file readable. */
export async function openTable(file: File, reader: Reader, chosen = NO_CHOICES): Promise<void> {
  const tabs = reader === 'xlsx' ? await listSheets(file) : [];
  const sheet = tabs.length > 1 ? tabs.find(({ isDefault }) => isDefault)?.name : undefined;
  const opened = { file, reader, reading: withoutBlanks({ sheet }) };
  const { found, problem } = await look(opened, chosen, DEFAULT_SETTINGS);
  const hasRemedy = problem?.advice || problem?.column !== undefined || tabs.length > 1;
  if (problem && !hasRemedy) throw new Error(plainly(problem, reader));
  batch(() => {
    mayBeRenamed = false;
    table.value = opened;
    sheets.value = tabs.map(({ name }) => name);
    choices.value = chosen;
    settings.value = DEFAULT_SETTINGS;
    inspection.value = undefined;
    show({ found, problem });
  });
}

/** Goes back to what a run began with, or to no table if its file is gone. */
export function restoreTable(origin?: Origin, file?: File): void {
  batch(() => {
    const recipe = origin?.recipe;
    mayBeRenamed = false;
    table.value = file && recipe && { file, reader: recipe.reader, reading: recipe.reading };
    sheets.value = origin?.sheets ?? [];
    choices.value = recipe?.choices ?? NO_CHOICES;
    settings.value = recipe?.settings ?? DEFAULT_SETTINGS;
    inspection.value = undefined;
    show({ found: table.value && origin?.inspection });
  });
}

export async function inspectAgain(): Promise<void> {
  const at = table.value;
  if (!at) return;
  isInspected.value = false;
  try {
    if (mayBeRenamed) {
      const plain = await look(at, NO_CHOICES, settings.value);
      if (!plain.found) {
        inspection.value = undefined;
        return show(plain);
      }
      choices.value = choicesAmong(plain.found.columns, choices.value);
      mayBeRenamed = false;
      if (Object.keys(columnOptions(choices.value)).length === 0) return show(plain);
    }
    show(await look(at, choices.value, settings.value));
  } catch {
    // It was given up, for a later change or by the visitor.
  }
}

/** The choices whose columns are still there. */
function choicesAmong(columns: InspectedColumn[], chosen: Choices): Choices {
  const kept = (name?: string) => columns.find((it) => it.name === name)?.name;
  const isKept = (name?: string) => kept(name) !== undefined;
  return {
    missing: chosen.missing,
    label: kept(chosen.label),
    positiveClass: isKept(chosen.label) ? chosen.positiveClass : undefined,
    orderBy: kept(chosen.orderBy),
    groupBy: kept(chosen.groupBy),
    ignore: chosen.ignore.filter(isKept),
    types: Object.fromEntries(Object.entries(chosen.types).filter(([name]) => isKept(name))),
  };
}

export function choose(changes: Partial<Choices>): Promise<void> {
  choices.value = { ...choices.value, ...changes };
  return inspectAgain();
}

export function chooseLabel(label?: string): Promise<void> {
  const other = (name?: string) => (name === label ? undefined : name);
  const { orderBy, groupBy } = choices.value;
  return choose({
    label,
    positiveClass: undefined,
    orderBy: other(orderBy),
    groupBy: other(groupBy),
  });
}

export function chooseType(name: string, type: InspectedColumn['type']): Promise<void> {
  const forgetsClass = name === choices.value.label && { positiveClass: undefined };
  return choose({ types: { ...choices.value.types, [name]: type }, ...forgetsClass });
}

/** Declaring its type keeps a column that wasmboost would leave out. */
export function chooseUse({ name, type }: InspectedColumn, isUsed: boolean): Promise<void> {
  const { ignore, types } = choices.value;
  if (!isUsed) return choose({ ignore: [...ignore, name] });
  if (ignore.includes(name)) return choose({ ignore: ignore.filter((it) => it !== name) });
  return choose({ types: { ...types, [name]: type } });
}

export async function changeReading(changes: Reading): Promise<void> {
  if (!table.value) return;
  table.value = { ...table.value, reading: withoutBlanks({ ...table.value.reading, ...changes }) };
  mayBeRenamed ||= !('decimal' in changes || 'dateOrder' in changes);
  await inspectAgain();
}

export function changeSettings(changes: Partial<Settings>): void {
  const before = settings.value;
  settings.value = { ...before, ...changes };
  if (settings.value.derivesColumns !== before.derivesColumns) void inspectAgain();
}
