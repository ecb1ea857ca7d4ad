import type { Command } from './command.js';
import { flagName } from './flags.js';
import { paragraphs, table, wrap } from './layout.js';

const FLAG_COLUMN = 26;

const indented = (line: string) => `  ${line}`;

export function overview(commands: Record<string, Command>): string[] {
  const rows = Object.entries(commands).map(([name, { summary }]) => [name, summary]);
  return paragraphs(
    ['Gradient-boosted trees from a table as it is: CSV, Excel, JSON, Parquet or Arrow.'],
    ['Usage: wasmboost COMMAND [FILE...] [flags]'],
    table(rows, 'l').map(indented),
    [
      'Examples:',
      '  wasmboost inspect sales.csv',
      '  wasmboost train sales.csv --label churned --out model.ubj',
      '  wasmboost predict model.ubj new.parquet --out scored.csv',
    ],
    ['"wasmboost COMMAND --help" lists its flags, and "wasmboost --version" gives the version.'],
  );
}

export function commandHelp(name: string, command: Command): string[] {
  const sections = new Map<string, string[]>();
  for (const [key, { value, short, help, section }] of Object.entries(command.flags)) {
    const heading = `${section ?? 'Flags'}:`;
    const written = indented(
      [short && `-${short},`, flagName(key), value].filter(Boolean).join(' '),
    );
    const lines = wrap(help, `${written} `.padEnd(FLAG_COLUMN));
    sections.set(heading, [...(sections.get(heading) ?? [heading]), ...lines]);
  }
  return paragraphs(
    [`Usage: wasmboost ${name} ${command.synopsis} [flags]`],
    wrap(command.details),
    ...sections.values(),
    ['Examples:', ...command.examples.map((example) => `  wasmboost ${name} ${example}`)],
  );
}
