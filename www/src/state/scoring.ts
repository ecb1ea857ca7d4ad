// A file that the model on show is scoring, or has scored.
import { signal } from '@preact/signals';
import { writePredictions } from 'wasmboost';
import type { WrittenCsv } from 'wasmboost';
import { listSheets } from 'wasmboost/xlsx';
import { examplesOf } from '../examples';
import { plural } from '../format';
import { isAbort, problemOf } from '../problems';
import type { Problem } from '../problems';
import { sourceOf, withoutBlanks } from '../recipe';
import type { Reader, Reading, TableFile } from '../recipe';
import { announcement } from './app';
import { chosenThreshold, examples, finalModel, knownReading, shown } from './model';

const REASONS = 3;

export interface Scoring {
  table: TableFile;
  sheets: string[];
  /** While it runs. */
  rows?: number;
  result?: WrittenCsv & { file: Blob };
  problem?: Problem;
}

export const scoring = signal<Scoring>();
export const wantsReasons = signal(false);

let running: AbortController | undefined;

export function stopScoring(): void {
  running?.abort();
  scoring.value = undefined;
}

// A scored file of another model or threshold must not stay on offer.
shown.subscribe(stopScoring);
chosenThreshold.subscribe(stopScoring);

export async function scoreFile(file: File, reader: Reader): Promise<void> {
  const sheets = reader === 'xlsx' ? (await listSheets(file)).map(({ name }) => name) : [];
  await score({ file, reader, reading: knownReading(file, reader) }, sheets);
}

export async function scoreAgain(changes: Reading = {}): Promise<void> {
  if (!scoring.value) return;
  const { table, sheets } = scoring.value;
  await score({ ...table, reading: withoutBlanks({ ...table.reading, ...changes }) }, sheets);
}

async function score(table: TableFile, sheets: string[]): Promise<void> {
  const model = finalModel.value;
  if (!model) return;
  running?.abort();
  const { signal } = (running = new AbortController());
  const update = (state: Partial<Scoring>) => {
    if (!signal.aborted) scoring.value = { table, sheets, ...state };
  };
  const parts: Blob[] = [];
  update({ rows: 0 });
  try {
    const written = await writePredictions(
      model,
      sourceOf(table),
      (bytes) => void parts.push(new Blob([bytes])),
      {
        reasons: wantsReasons.value ? REASONS : 0,
        signal,
        onProgress: ({ rows }) => update({ rows }),
      },
    );
    const rows =
      examples.value.length > 0 ? examples.value : await examplesOf(table).catch(() => []);
    signal.throwIfAborted();
    examples.value = rows;
    update({ result: { ...written, file: new Blob(parts, { type: 'text/csv' }) } });
    announcement.value = `Scored ${plural(written.rows, 'row')}.`;
  } catch (thrown) {
    if (!isAbort(thrown)) update({ problem: problemOf(thrown) });
  }
}
