import {
  type Cell,
  type FileLayout,
  type InspectedColumn,
  type Model,
  inspect,
} from '../../index.js';
import { columnFlags, columnOptions } from '../columns.js';
import { type Outcome, command } from '../command.js';
import { usage } from '../failure.js';
import { firstGiven, toggle } from '../flags.js';
import { type Input, asFile, openInputs } from '../input.js';
import { count, figure, lineWidth, paragraphs, shorten, table, wrap } from '../layout.js';
import { loadModel, modelFlags } from '../models.js';
import { progressBar } from '../progress.js';
import { modelData, modelLines, reportData, reportLines } from '../report.js';
import { type FileValues, checkFileFlags, fileFlags, sourceOf, tableFormat } from '../sources.js';
import { reword } from '../wording.js';

const NAME_WIDTH = 32;
const LEAST_EXAMPLES_WIDTH = 16;
const DELIMITER_NAMES: Record<string, string> = { '\t': 'tabs', ' ': 'spaces' };

const description = {
  summary: 'Show how a table is read, or what a model holds',
  synopsis: '[FILE...]',
  details:
    "Reads a table as train would, and shows each column's type and all that was mended, assumed " +
    'or left out. Given a model, it shows its columns and its report.',
  examples: ['sales.csv', 'orders.xlsx --sheet March --label returned', 'model.ubj'],
};

const flags = {
  noPrepare: toggle('Read as train does with this flag or with --params: without free text'),
  ...columnFlags,
  ...fileFlags,
  ...modelFlags,
};

export const inspectCommand = command(description, flags, async (paths, values) => {
  const inputs = await openInputs(paths);
  const only = inputs.length === 1 ? inputs[0] : undefined;
  if (only?.format === 'model' && !values.format)
    return describeModel(await loadModel(only, values));
  const stray = firstGiven(values, modelFlags);
  if (stray) throw usage(`${stray} applies only to a model.`);
  checkFileFlags(inputs, values);
  const { rows, columns, preview, layout, warnings } = await inspect(
    await sourceOf(inputs, values),
    {
      ...columnOptions(values),
      prepare: !values.noPrepare,
      onProgress: progressBar(values.quiet),
    },
  );
  const formats = inputs.map((input) => tableFormat(input, values));
  const sheets = only && formats[0] === 'xlsx' ? await sheetsOf(only, values) : undefined;
  const textLayout = formats[0] === 'csv' ? layout : undefined;
  const explained = columns.map((it) => ({ ...it, reason: it.reason && reword(it.reason) }));
  const used = columns.filter((column) => column.used).length;
  return {
    data: { format: formats[0], ...sheets, layout: textLayout, rows, columns: explained, preview },
    lines: paragraphs(
      [
        `${count(rows, 'row')} and ${count(columns.length, 'column')}, of which ${figure(used)} can be learned from.`,
        ...(textLayout ? wrap(layoutWords(textLayout)) : []),
        ...(sheets ? wrap(sheetWords(sheets)) : []),
      ],
      columnLines(explained),
    ),
    warnings,
  };
});

function describeModel(model: Model): Outcome {
  const { report, features, warnings } = model;
  const rows = features.map(({ name, type }) => [shorten(name, NAME_WIDTH), type]);
  return {
    data: { model: modelData(model), report: reportData(report) },
    lines: paragraphs(
      modelLines(model),
      table([['Column', 'Type'], ...rows], 'l'),
      report ? reportLines(report) : [],
    ),
    warnings,
  };
}

async function sheetsOf(input: Input, { sheet }: FileValues) {
  const all = await (await import('../../xlsx.js')).listSheets(await asFile(input));
  const read = all.find((it) =>
    sheet ? it.name.toLowerCase() === sheet.toLowerCase() : it.isDefault,
  );
  return { sheet: read?.name, sheets: all.map(({ name }) => name) };
}

function sheetWords({ sheet, sheets }: { sheet?: string; sheets: string[] }): string {
  const others = sheets.filter((name) => name !== sheet).map((name) => JSON.stringify(name));
  const rest = others.length > 0 ? ` With --sheet, there is also ${others.join(', ')}.` : '';
  return `The sheet is ${JSON.stringify(sheet)}.${rest}`;
}

function layoutWords({ delimiter, encoding, header, skippedLines }: FileLayout): string {
  const between = DELIMITER_NAMES[delimiter] ?? JSON.stringify(delimiter);
  const start = skippedLines > 0 ? ` The table starts on line ${skippedLines + 1}.` : '';
  return `The text is ${encoding}, with ${between} between cells and ${header ? 'a' : 'no'} header.${start}`;
}

function columnLines(columns: InspectedColumn[]): string[] {
  const rows = columns.map(({ name, type, role, missing, distinct, decimal, dateOrder }) => {
    const spelling = decimal === ',' ? ' (1,5)' : dateOrder ? ` (${dateOrder})` : '';
    const use =
      role === 'unused' ? 'left out' : role.replace(/[A-Z]/, (it) => ` ${it.toLowerCase()}`);
    return [shorten(name, NAME_WIDTH), type + spelling, use, figure(missing), figure(distinct)];
  });
  const head = ['Column', 'Type', 'Use', 'Missing', 'Distinct'];
  const [heading = '', ...lines] = table([head, ...rows], 'lllr');
  const room = Math.max(lineWidth() - heading.length - 3, LEAST_EXAMPLES_WIDTH);
  const examples = columns.map(({ examples, type }) =>
    examples.map((cell) => spell(cell, type)).join(', '),
  );
  return [
    `${heading}  Examples`,
    ...lines.map((line, at) => `${line}  ${shorten(examples[at] ?? '', room)}`),
  ];
}

function spell(cell: Cell, type: InspectedColumn['type']): string {
  if (cell instanceof Date) return cell.toJSON()?.replace(/(T00:00:00)?\.000Z$/, '') ?? '';
  if (typeof cell !== 'number') return String(cell);
  if (type !== 'time') return String(Number(cell.toPrecision(15)));
  const hours = Math.floor(Math.abs(cell) / 3_600_000);
  return `${cell < 0 ? '-' : ''}${hours}${new Date(Math.abs(cell) % 3_600_000).toISOString().slice(13, 19)}`;
}
