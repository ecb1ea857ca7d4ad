#!/usr/bin/env node
// The `wasmboost` program. It uses only the package's public names.

import { readFileSync } from 'node:fs';
import { didYouMean } from '../common/suggest.js';
import { WasmboostError } from '../index.js';
import type { Command } from './command.js';
import { convertCommand } from './commands/convert.js';
import { evaluateCommand } from './commands/evaluate.js';
import { inspectCommand } from './commands/inspect.js';
import { predictCommand, prepareCommand } from './commands/predict.js';
import { trainCommand } from './commands/train.js';
import { Failure, usage } from './failure.js';
import { commandHelp, overview } from './help.js';
import { lineWidth, wrap } from './layout.js';
import { watchSignals } from './signals.js';
import { clearStatus, printJson, printLines, tell } from './terminal.js';
import { reword } from './wording.js';

const COMMANDS: Record<string, Command> = {
  inspect: inspectCommand,
  train: trainCommand,
  evaluate: evaluateCommand,
  predict: predictCommand,
  prepare: prepareCommand,
  convert: convertCommand,
};

const args = process.argv.slice(2);
const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;

async function run(): Promise<void> {
  const [name, ...rest] = args[0] === 'help' ? args.slice(1) : args;
  const wantsHelp =
    ['help', undefined].includes(args[0]) || flags.some((it) => /^(-h|--help)$/.test(it));
  if (name === '--version' || name === '-v') return printLines([version()]);
  if (name === undefined || (wantsHelp && name.startsWith('-'))) {
    return printLines(overview(COMMANDS));
  }
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) {
    const known = Object.keys(COMMANDS);
    const hint = didYouMean(name, known) || ` Start with one of ${known.join(', ')}.`;
    throw usage(`There is no command ${JSON.stringify(name)}.${hint}`);
  }
  return wantsHelp ? printLines(commandHelp(name, command)) : command.run(rest);
}

function version(): string {
  const manifest = readFileSync(new URL('../package.json', import.meta.url), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}

function describe(thrown: unknown): { code: string; message: string } {
  if (thrown instanceof Failure) return { code: thrown.code, message: thrown.message };
  if (!(thrown instanceof WasmboostError)) return { code: 'UNEXPECTED', message: String(thrown) };
  if (thrown.cause instanceof Failure) return describe(thrown.cause);
  const { code, message, line, column } = thrown;
  return { code, message: reword(message), ...{ line, column } };
}

async function fail(thrown: unknown): Promise<void> {
  const error = describe(thrown);
  process.exitCode ||= ['USAGE', 'INVALID_OPTION'].includes(error.code) ? 2 : 1;
  tell(
    ...wrap(error.message, 'error: ', process.stderr.isTTY ? lineWidth(process.stderr) : Infinity),
  );
  if (flags.includes('--json')) await printJson({ error }).catch(() => {});
}

// A failed write reports itself to its caller.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
process.on('exit', clearStatus);
watchSignals();
await run().catch(fail);
// An input that is still open would keep the program waiting.
process.stderr.write('', () => process.exit());
