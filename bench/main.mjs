// Times wasmboost beside native XGBoost, LightGBM and hessboost, and prints Markdown tables.
import { existsSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildPackage } from '../scripts/lib/package.mjs';
import { main, progress, StepError } from '../scripts/lib/system.mjs';
import { duration, report } from './report.mjs';
import { WORKLOADS } from './workloads.mjs';

/** @param {string} group */
const namesIn = (group) =>
  WORKLOADS.filter((workload) => workload.group === group)
    .map(({ name }) => name)
    .join(' ');

const HELP = `Usage: npm run bench -- [options] [workload or group ...]

  speed (the default)  ${namesIn('speed')}
  scale                ${namesIn('scale')}

  --runtime NAME  chromium (the default), firefox or node
  --threads LIST  1,2 by default
  --repeats N     runs of each contender, taken in turns; 3 by default
  --scale X       multiplies every row count
  --no-peers      leaves the native libraries out
  --no-build      measures dist/ as it stands
  --dist FOLDER   times only this build of the package; give it twice to compare two, in turns

Run it on an idle machine: on a busy one, the peers' threads slow down far more than ours.`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runtime: { type: 'string', default: 'chromium' },
    threads: { type: 'string', default: '1,2' },
    repeats: { type: 'string', default: '3' },
    scale: { type: 'string', default: '1' },
    'no-peers': { type: 'boolean' },
    'no-build': { type: 'boolean' },
    dist: { type: 'string', multiple: true, default: [] },
    help: { type: 'boolean' },
  },
});
const threadCounts = options.threads.split(',').map(Number);
const repeats = Number(options.repeats);
const scale = Number(options.scale);
// npm starts a script in the package's folder, and says where the user was.
const dists = options.dist.map((folder) => resolve(process.env.INIT_CWD ?? '.', folder));
const withPeers = !options['no-peers'] && dists.length === 0;

/** @typedef {import('./report.mjs').Contest} Contest */
/** @typedef {{ dist?: string, runtime: import('./runners.mjs').Runtime, contests: Contest[] }} Side */

function chooseWorkloads() {
  if (!(scale > 0 && [...threadCounts, repeats].every((n) => Number.isInteger(n) && n > 0))) {
    throw new StepError(`--threads, --repeats and --scale take positive numbers.\n\n${HELP}`);
  }
  const chosen = (positionals.length > 0 ? positionals : ['speed']).flatMap((word) => {
    const named = WORKLOADS.filter(({ name, group }) => word === name || word === group);
    if (named.length === 0) throw new StepError(`There is no workload "${word}".\n\n${HELP}`);
    return named;
  });
  return [...new Set(chosen)];
}

/**
 * The contenders that run a workload, each with its job.
 * @param {import('./workloads.mjs').Workload} workload
 * @param {number} threads
 */
async function enter(workload, threads) {
  const { prepareFiles } = await import('./runners.mjs');
  const entrants = [];
  for (const contender of workload.contenders) {
    if (contender.peer && !withPeers) continue;
    const work = { ...workload.run, ...contender };
    const rows = Math.max(Math.round(work.data.rows * scale), 100);
    work.data = { ...work.data, rows };
    const job = { ...work, threads, folder: await prepareFiles(work) };
    entrants.push({
      name: job.name,
      rows,
      job,
      runs: /** @type {import('./report.mjs').Result[]} */ ([]),
    });
  }
  return entrants;
}

/**
 * The contenders and builds take turns, so that a drift in the machine's speed hits them all alike.
 * @param {import('./workloads.mjs').Workload} workload
 * @param {number} threads
 * @param {Side[]} sides
 */
async function hold(workload, threads, sides) {
  const { runPeer } = await import('./runners.mjs');
  const heats = [];
  for (const side of sides) heats.push({ ...side, entrants: await enter(workload, threads) });
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const { dist, runtime, entrants } of heats) {
      for (const { name, job, runs } of entrants) {
        const result = await (job.peer ? runPeer(job) : runtime.run(job));
        runs.push(result);
        const who = dist ? `${name} in ${dist}` : name;
        progress(`${workload.name}, threads ${threads}, ${who}: ${duration(result.seconds)}`);
      }
    }
  }
  for (const { contests, entrants } of heats) contests.push({ workload, threads, entrants });
}

await main(async () => {
  if (options.help) return console.log(HELP);
  const workloads = chooseWorkloads();
  const empty = dists.find((folder) => !existsSync(join(folder, 'index.js')));
  if (empty) throw new StepError(`${empty} holds no build of wasmboost.`);
  if (!options['no-build'] && dists.length === 0) await buildPackage();
  // Imported only now that Puppeteer is installed.
  const { startRuntime } = await import('./runners.mjs');
  /** @type {Side[]} */
  const sides = [];
  try {
    for (const dist of dists.length > 0 ? dists : [undefined]) {
      sides.push({ dist, runtime: await startRuntime(options.runtime, dist), contests: [] });
    }
    for (const workload of workloads) {
      for (const threads of workload.oneThread ? [1] : threadCounts) {
        await hold(workload, threads, sides);
      }
    }
  } finally {
    // What was measured before a failure is still worth having.
    const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
    for (const { dist, runtime, contests } of sides) {
      if (dist) console.log(`## ${dist}\n`);
      console.log(`${runtime.version}; ${machine}; scale ${scale}; repeats ${repeats}\n`);
      console.log(report(contests));
      await runtime.close();
    }
  }
});
