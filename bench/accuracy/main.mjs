// Held-out loss beside CatBoost's defaults on real tables. docs/accuracy.md gives the method.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { buildPackage } from '../../scripts/lib/package.mjs';
import { main, progress, StepError } from '../../scripts/lib/system.mjs';
import { listTables, loadCase } from './cases.mjs';
import { report } from './report.mjs';
import { heldOutLoss } from './statistics.mjs';

const HELP = `Usage: npm run bench:accuracy -- [options] [table or kind ...]

  --effort LIST   of quick, balanced and best; quick,balanced by default
  --method LIST   of autoTrain (the default), train and tune; tune runs autoTrain too, and gets its time
  --seeds LIST    each gives another split of every table; 0 by default
  --threads N     for CatBoost and for us; every core by default
  --fresh-peer    runs CatBoost again, in place of its stored results
  --no-build      measures dist/ as it stands

Times mean something only on an idle machine, CatBoost's stored ones too.`;

const EFFORTS = /** @type {const} */ (['quick', 'balanced', 'best']);
const METHODS = ['autoTrain', 'train', 'tune'];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    effort: { type: 'string', default: 'quick,balanced' },
    method: { type: 'string', default: 'autoTrain' },
    seeds: { type: 'string', default: '0' },
    threads: { type: 'string', default: String(availableParallelism()) },
    'fresh-peer': { type: 'boolean' },
    'no-build': { type: 'boolean' },
    help: { type: 'boolean' },
  },
});

/**
 * @template {string} T
 * @param {string[]} given
 * @param {readonly T[]} known
 */
function choose(given, known) {
  const unknown = given.find((name) => !known.some((candidate) => candidate === name));
  if (unknown === undefined) return known.filter((name) => given.includes(name));
  throw new StepError(`"${unknown}" is not one of ${known.join(', ')}.`);
}

function chooseTables() {
  const tables = listTables();
  if (positionals.length === 0) return tables;
  const names = choose(positionals, [...new Set(tables.flatMap(({ kind, name }) => [kind, name]))]);
  return tables.filter(({ kind, name }) => names.includes(kind) || names.includes(name));
}

/**
 * Runs every entrant on one split.
 * @param {import('./cases.mjs').Case} split
 * @param {string[]} methods
 * @param {(typeof EFFORTS)[number][]} efforts
 */
async function compete(split, methods, efforts) {
  const { measure } = await import('./measure.mjs');
  const { WasmboostError } = await import('wasmboost');
  const { table } = split;
  const peer = { loss: heldOutLoss(split, split.peer), seconds: split.peer.seconds };
  /** @type {import('./report.mjs').Run[]} */
  const runs = [];

  /**
   * @param {string} entrant
   * @param {import('./measure.mjs').Entry} entry
   */
  async function enter(entrant, entry) {
    let ours;
    try {
      ours = await measure(split, entry);
      const ratio = (ours.loss / peer.loss).toFixed(3);
      progress(`${table.name}, ${entrant}: ratio ${ratio} in ${ours.seconds.toFixed(1)} s`);
    } catch (error) {
      if (!(error instanceof WasmboostError)) throw error;
      progress(`${table.name}, ${entrant}: refused. ${error.message}`);
    }
    runs.push({ entrant, table, peer, ours });
    return ours;
  }

  if (methods.includes('train')) await enter('train', { method: 'train' });
  if (methods.every((method) => method === 'train')) return runs;
  for (const effort of efforts) {
    const auto = await enter(`autoTrain, ${effort}`, { method: 'autoTrain', effort });
    if (auto && methods.includes('tune')) {
      const timeLimitMs = 1000 * auto.seconds;
      await enter(`tune, in the time of ${effort}`, { method: 'tune', timeLimitMs });
    }
  }
  return runs;
}

await main(async () => {
  if (options.help) return console.log(HELP);
  if (!/^\d+(,\d+)*$/.test(options.seeds) || !/^[1-9]\d*$/.test(options.threads)) {
    throw new StepError(HELP);
  }
  const seeds = options.seeds.split(',').map(Number);
  const threads = Number(options.threads);
  const methods = choose(options.method.split(','), METHODS);
  const efforts = choose(options.effort.split(','), EFFORTS);
  const tables = chooseTables();

  if (!options['no-build']) await buildPackage();
  const { configure, engineInfo, shutdown } = await import('wasmboost');
  configure({ threads });
  const runs = [];
  try {
    // Starting the engine is not timed, as importing CatBoost is not.
    await engineInfo();
    for (const table of tables) {
      for (const seed of seeds) {
        const split = loadCase(table, { seed, threads, freshPeer: options['fresh-peer'] });
        runs.push(...(await compete(split, methods, efforts)));
      }
    }
  } finally {
    // What was measured before a failure is still worth having.
    const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
    console.log(`Node ${process.version}; ${machine}; threads ${threads}; seeds ${seeds}\n`);
    console.log(report(runs));
    await shutdown();
  }
});
