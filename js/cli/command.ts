// What every command has, and how it gives its result.

import { configure } from '../index.js';
import { type Flags, type Values, flag, readArguments, section, toggle } from './flags.js';
import { lineWidth, wrap } from './layout.js';
import { clearStatus, printJson, printLines, tell } from './terminal.js';
import { whole } from './values.js';
import { reword } from './wording.js';

const MOST_THREADS = 256;

const generalFlags = section('General', {
  json: toggle('Print the result, or the error, as JSON'),
  quiet: { ...toggle('Show no progress, and print only what was asked for'), short: 'q' },
  threads: flag('N', 'How many threads work; the result is the same', whole(1, MOST_THREADS)),
  help: { ...toggle('Show this'), short: 'h' },
});

export type General = Values<typeof generalFlags>;

/** What a command found or did. */
export interface Outcome {
  /** What `--json` prints, with the warnings. */
  data: object;
  /** For standard output. */
  lines?: string[];
  warnings?: readonly string[];
  /** What was written where, for standard error. */
  done?: string;
}

interface Description {
  /** One line for the list of commands. */
  summary: string;
  /** What follows the command's name. */
  synopsis: string;
  details: string;
  examples: string[];
}

export interface Command extends Description {
  flags: Flags;
  run(args: string[]): Promise<void>;
}

export function command<Of extends Flags>(
  description: Description,
  own: Of,
  run: (operands: string[], values: Values<Of> & General) => Promise<Outcome>,
): Command {
  const flags = { ...own, ...generalFlags };
  return {
    ...description,
    flags,
    async run(args) {
      const { operands, values } = readArguments(args, flags);
      const general = values as General;
      configure({ threads: general.threads });
      await present(await run(operands, values as Values<Of> & General), general);
    },
  };
}

async function present({ data, lines, done, ...outcome }: Outcome, { json, quiet }: General) {
  const warnings = (outcome.warnings ?? []).map(reword);
  clearStatus();
  if (json) return printJson({ ...data, warnings });
  if (lines?.length) await printLines(lines);
  const { stdout, stderr } = process;
  const width = stderr.isTTY ? lineWidth(stderr) : Infinity;
  const notes = warnings.flatMap((warning) => wrap(warning, 'warning: ', width));
  if (done && !quiet) notes.push(...wrap(done, '', width));
  if (notes.length > 0) tell(...(lines?.length && stdout.isTTY ? [''] : []), ...notes);
}
