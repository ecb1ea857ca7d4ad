import { type CallOptions, callRules } from '../client/call-options.js';
import { runCall } from '../client/call.js';
import { exposeSource } from '../client/feed.js';
import { type Advice, WasmboostError } from '../common/errors.js';
import { type Rules, aBoolean, checkOptions } from '../common/options.js';
import type { Cell, ColumnOptions, ColumnType, Source } from '../input/index.js';
import { columnRules, openSource } from '../input/index.js';
import { Dataset } from './dataset.js';
import { snapshot } from './snapshot.js';

/** Options of {@link inspect}: those that say how `train` would read the source. */
export interface InspectOptions extends ColumnOptions, CallOptions {
  /** Read as `autoTrain` would, which learns from free text and from text that is mostly different. */
  prepare?: boolean;
}

/** One column of a source, as training would read it. */
export interface InspectedColumn {
  /** Its name; `f0`, `f1`, … if the source has none. */
  name: string;
  /** How its values are read. */
  type: ColumnType;
  /** What it is for. */
  role:
    | 'feature'
    | 'label'
    | 'labelLower'
    | 'labelUpper'
    | 'weight'
    | 'baseMargin'
    | 'group'
    | 'unused';
  /** Whether a model would learn from it, as a feature. */
  used: boolean;
  /** Why it is not a feature, if it is not. */
  reason?: string;
  /** How many rows have no value that can be read. */
  missing: number;
  /** How many different values it has. Counting stops at 100,000, or sooner in a wide table. */
  distinct: number;
  /** Its first few different values. */
  examples: Cell[];
  /** The decimal mark of its text, if the source shows one. */
  decimal?: '.' | ',';
  /** Whether its dates have the day or the month first, if that matters. */
  dateOrder?: 'dmy' | 'mdy';
  /** The unit of measure that its numbers are in, such as `kg`, if its text has one. */
  unit?: string;
}

/** How a CSV file is laid out. */
export interface FileLayout {
  /** The character between cells. */
  delimiter: string;
  /** The character round a quoted cell, if cells can be quoted. */
  quote?: string;
  /** The name of its encoding. */
  encoding: string;
  /** Whether a row names the columns. */
  header: boolean;
  /** How many lines come before the table. */
  skippedLines: number;
}

/** A warning, with what a page needs to offer a control beside it. */
export interface Note {
  /** As in `warnings`. */
  message: string;
  /** The column that it is about, if there is one. */
  column?: string;
  /** The part of `message` that names the option which decides otherwise. */
  advice?: Advice;
}

/** What {@link inspect} found. */
export interface Inspection {
  /** How many rows training would use. */
  rows: number;
  /** Every column, in the source's order. */
  columns: InspectedColumn[];
  /** The first 20 of those rows, as they are read. */
  preview: Record<string, Cell>[];
  /** All that was mended, assumed or left out. */
  warnings: string[];
  /** The same, each with its column and option. */
  notes: Note[];
  /** Of a CSV file, or the first of several. */
  layout?: FileLayout;
}

/** What src/wasm/engine/cells.rs sends: the report, and each column's examples and first cells. */
type Inspected = [Omit<Inspection, 'preview' | 'warnings'>, [examples: Cell[], first: Cell[]][]];

const inspectRules: Rules<InspectOptions> = { ...columnRules, ...callRules, prepare: aBoolean };

/**
 * Reads a whole source as `train` would, and says what it found, without training or keeping it.
 *
 * @example
 * const { columns, warnings } = await inspect(csv(file), { label: 'churned' });
 */
export async function inspect(source: Source, options: InspectOptions = {}): Promise<Inspection> {
  checkOptions(options, inspectRules);
  options = snapshot(options);
  if (source instanceof Dataset) {
    throw new WasmboostError(
      'INVALID_DATA',
      'A Dataset is read already. See its columns and warnings.',
    );
  }
  const [found, cells] = (await runCall({ ...options, sources: [source] }, (call) => {
    const opened = openSource(source, options, 'inspect');
    opened.options.prepares = options.prepare === true;
    return call.request('inspect', exposeSource(call, opened));
  })) as Inspected;
  const columns = found.columns.map((column, at) => ({
    ...column,
    used: column.role === 'feature',
    examples: cells[at]?.[0] ?? [],
  }));
  const preview = (cells[0]?.[1] ?? []).map((_, row) =>
    Object.fromEntries(columns.map(({ name }, at) => [name, cells[at]?.[1][row]])),
  );
  return { ...found, columns, preview, warnings: found.notes.map(({ message }) => message) };
}
