// A control for each option of wasmboost's readers.
import type { ComponentChildren } from 'preact';
import type { FileLayout } from 'wasmboost';
import { isDoubt, plainly } from '../../problems';
import type { Problem } from '../../problems';
import type { Reader, Reading, TableFile } from '../../recipe';
import { Select } from './controls';
import { Notice } from './Notice';

type Option = keyof Reading;
type Choice = readonly [Reading[Option], string];

const MOST_SKIPPED = 30;
const ENCODINGS: Record<string, string> = {
  'utf-8': 'Unicode (UTF-8)',
  'windows-1252': 'Western European',
  'windows-1250': 'Central European',
  'windows-1257': 'Baltic',
  'windows-1251': 'Cyrillic',
  'windows-1253': 'Greek',
  'windows-1254': 'Turkish',
  'windows-1255': 'Hebrew',
  'windows-1256': 'Arabic',
  'windows-874': 'Thai',
  shift_jis: 'Japanese',
  gbk: 'Simplified Chinese',
  big5: 'Traditional Chinese',
  'euc-kr': 'Korean',
  macintosh: 'Old Mac',
};

const CONTROLS: Record<Option, { label: string; choices: Choice[] }> = {
  sheet: { label: 'Sheet', choices: [] },
  path: { label: 'Table', choices: [] },
  decimal: {
    label: 'Decimal mark',
    choices: [
      ['.', 'Point: 1,234.5'],
      [',', 'Comma: 1.234,5'],
    ],
  },
  dateOrder: {
    label: 'Dates',
    choices: [
      ['dmy', 'Day first: 31/12'],
      ['mdy', 'Month first: 12/31'],
    ],
  },
  skipLines: {
    label: 'Rows above the table',
    choices: Array.from({ length: MOST_SKIPPED + 1 }, (_, count) => [count, String(count)]),
  },
  header: {
    label: 'First row',
    choices: [
      [true, 'Names the columns'],
      [false, 'Is data'],
    ],
  },
  delimiter: {
    label: 'Between cells',
    choices: [
      [',', 'Comma'],
      [';', 'Semicolon'],
      ['\t', 'Tab'],
      ['|', 'Bar'],
      [' ', 'Spaces'],
    ],
  },
  quote: {
    label: 'Quotes',
    choices: [
      ['"', 'Double'],
      ["'", 'Single'],
      [false, 'None'],
    ],
  },
  encoding: { label: 'Alphabet', choices: Object.entries(ENCODINGS) },
};

const OF_SHEETS: Option[] = ['decimal', 'dateOrder', 'skipLines', 'header'];
const OPTIONS: Record<Reader, Option[]> = {
  csv: [...OF_SHEETS, 'delimiter', 'quote', 'encoding'],
  xlsx: OF_SHEETS,
  json: [],
  jsonl: [],
  parquet: [],
};

export interface ReadingProps {
  table: TableFile;
  layout?: FileLayout;
  onChange(changes: Reading): void;
}

/** `names` are the choices of an option that only the file knows. `blank` stands for no choice. */
export function ReadingControl(
  props: ReadingProps & { option: Option; names?: readonly string[]; blank?: string },
) {
  const { table, layout, option, names = [], onChange } = props;
  const { label, choices } = CONTROLS[option];
  const detected: Reading = { ...(layout as Reading), skipLines: layout?.skippedLines };
  const found = choices.find(([value]) => value === detected[option])?.[1];
  const value = table.reading[option];
  const automatic: Choice = [undefined, found ? `${found} (found)` : (props.blank ?? 'Automatic')];
  const named = names.map((name): Choice => [name, name]);
  const options = [
    ...(named.length > 0 && value !== undefined ? [] : [automatic]),
    ...choices,
    ...named,
  ];
  return (
    <Select
      label={label}
      value={value}
      options={options}
      onChange={(chosen) => onChange({ [option]: chosen })}
    />
  );
}

export const hasReadingOptions = ({ reader }: TableFile) => OPTIONS[reader].length > 0;

export function AllReadingControls(props: ReadingProps) {
  return (
    <>
      {OPTIONS[props.table.reader].map((option) => (
        <ReadingControl key={option} option={option} {...props} />
      ))}
    </>
  );
}

/** The control that takes the place of a message's advice, if the file's reader has one. */
export function advisedControl({ advice }: Problem, props: ReadingProps) {
  const option = advice?.option as Option;
  if (!advice?.choices && !OPTIONS[props.table.reader].includes(option)) return undefined;
  return <ReadingControl option={option} names={advice?.choices} blank="Choose…" {...props} />;
}

interface UnreadProps {
  title: string;
  problem: Problem;
  table: TableFile;
  control: ComponentChildren;
}

/** Why a file could not be read: as a question, if only the visitor can know. */
export function Unread({ title, problem, table, control }: UnreadProps) {
  const asks = isDoubt(problem);
  return (
    <Notice
      tone={asks ? 'question' : 'error'}
      title={asks ? 'Which is meant?' : title}
      actions={control}
    >
      {plainly(problem, table.reader)}
    </Notice>
  );
}
