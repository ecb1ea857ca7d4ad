// The two commands that write a table.

import { fstatSync } from 'node:fs';
import {
  type Model,
  type Source,
  type WriteBytes,
  type WriteCsvOptions,
  type WrittenCsv,
  writePredictions,
  writePrepared,
} from '../../index.js';
import { scoringFlags } from '../columns.js';
import { type General, type Outcome, command } from '../command.js';
import { usage } from '../failure.js';
import { type Values, flag, refuseTogether, repeated, section, toggle } from '../flags.js';
import { openInputs } from '../input.js';
import { count } from '../layout.js';
import { modelFlags, openModel } from '../models.js';
import { isStandardOutput, openOutput } from '../output.js';
import { progressBar } from '../progress.js';
import { checkFileFlags, fileFlags, sourceOf } from '../sources.js';
import { anyText, choice, delimiter, fraction, names, probability, whole } from '../values.js';
import { reword } from '../wording.js';

const NOT_CSV = /\.(xlsx?|ods|parquet|arrow|feather|jsonl?|ndjson|ubj|onnx)(\.gz)?$/i;

const tableFlags = {
  ...section('Writing', {
    out: {
      ...flag('FILE', 'A CSV file in place of standard output; .tsv and .gz are heeded', anyText),
      short: 'o',
    },
    keep: repeated('A,B', "Copy just these of the input's columns", names),
    outDelimiter: flag('CHAR', 'What to put between cells', delimiter),
    outDecimal: flag('MARK', 'The decimal mark of the new numbers: . or ,', choice('.', ',')),
    bom: toggle('Start with the mark by which Excel knows UTF-8'),
    noBom: toggle('Leave that mark out'),
    noGuard: toggle('Put no apostrophe before text that a spreadsheet would run as a formula'),
  }),
  ...scoringFlags,
  ...fileFlags,
  ...modelFlags,
};

const predictFlags = {
  reasons: flag('N', 'Name the N columns that moved each prediction most', whole(0)),
  coverage: flag('P', 'The share of labels that a range should hold; 0.8 by default', fraction),
  threshold: flag('P', 'Choose the positive one of two classes above this', probability),
  noKeep: toggle("Copy none of the input's columns"),
  ...tableFlags,
};

export const predictCommand = command(
  {
    summary: 'Score a table, into CSV',
    synopsis: 'MODEL [FILE...]',
    details:
      'Copies each row as it is, and adds the prediction with its probabilities or range. The ' +
      'result has the delimiter and decimal mark of the input, which may be of any length.',
    examples: ['model.ubj new.xlsx --out scored.csv --reasons 3', 'model.ubj --keep id < new.csv'],
  },
  predictFlags,
  (operands, values) => {
    const { reasons, coverage, threshold, keep, noKeep } = values;
    refuseTogether(values, 'keep', 'noKeep');
    return writeTable(operands, values, (loaded, source, write, options) => {
      if (coverage !== undefined && !loaded.report?.intervals.length) {
        throw usage('This model has no ranges, so leave out --coverage.');
      }
      const model = threshold === undefined ? loaded : loaded.withThreshold(threshold);
      const own = { reasons, coverage, keep: keep ?? !noKeep };
      return writePredictions(model, source, write, { ...options, ...own });
    });
  },
);

export const prepareCommand = command(
  {
    summary: 'Write the columns that the trees see, for XGBoost or ONNX',
    synopsis: 'MODEL [FILE...]',
    details:
      'A model may derive columns from dates, categories and text. This writes those as plain ' +
      'CSV, so that another library can score the same rows with the same file.',
    examples: ['model.ubj new.csv --out prepared.csv', 'model.ubj test.csv --keep churned'],
  },
  tableFlags,
  (operands, values) => writeTable(operands, values, writePrepared),
);

async function writeTable(
  [path, ...paths]: string[],
  values: Values<typeof tableFlags> & General,
  writeCsv: (
    model: Model,
    source: Source,
    write: WriteBytes,
    options: WriteCsvOptions,
  ) => Promise<WrittenCsv>,
): Promise<Outcome> {
  const { out = '-', keep, baseMargin, strict, bom, noBom } = values;
  const [, foreign] = NOT_CSV.exec(out) ?? [];
  if (foreign) throw usage(`The output is CSV, so its name should not end in .${foreign}.`);
  if (values.json && isStandardOutput(out)) {
    throw usage('--json prints a summary, so the rows need a file. Name one with --out.');
  }
  refuseTogether(values, 'bom', 'noBom');
  const model = await openModel(path, values);
  const inputs = await openInputs(paths);
  checkFileFlags(inputs, values);
  const output = openOutput(out);
  const written = await writeCsv(model, await sourceOf(inputs, values), output.write, {
    ...{ keep, baseMargin, strict },
    delimiter: values.outDelimiter ?? (/\.tsv(\.gz)?$/i.test(out) ? '\t' : undefined),
    decimal: values.outDecimal,
    byteOrderMark: noBom ? false : bom,
    guardFormulas: !values.noGuard,
    // Rows on their way to the terminal, perhaps through a pipe, would run into the bar.
    onProgress: progressBar(values.quiet ?? (!output.path && !isRedirectedToFile())),
  });
  output.finish();
  const findings = written.findings.map((it) => ({
    ...it,
    advice: undefined,
    message: reword(it.message),
  }));
  const warnings = [...model.warnings, ...written.findings.map(({ message }) => message)];
  if (written.guarded > 0) {
    const cells = count(written.guarded, 'cell');
    warnings.push(
      `${cells} got an apostrophe, lest a spreadsheet run a formula. --no-guard adds none.`,
    );
  }
  return {
    data: { out: output.path, ...written, findings },
    warnings,
    done: output.path && `Wrote ${count(written.rows, 'row')} to ${output.path}.`,
  };
}

function isRedirectedToFile(): boolean {
  return fstatSync(process.stdout.fd).isFile();
}
