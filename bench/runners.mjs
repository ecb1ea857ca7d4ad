// Prepares a job's files, and gives the job to a browser, to Node or to a native peer.
import { join, relative } from 'node:path';
import { ensurePython } from '../scripts/lib/python.mjs';
import { fingerprint, isFresh, markFresh, unlessFresh } from '../scripts/lib/stamp.mjs';
import { progress, root, run, StepError } from '../scripts/lib/system.mjs';
import { flights, launch, openPage, runPython, serve } from '../tests/support/index.mjs';
import { temporaryFolder } from '../tests/support/index.mjs';

/** @typedef {import('./workloads.mjs').Job} Job */
/** @typedef {import('./page/measure.mjs').Result} Result */
/** @typedef {{ version: string, run(job: Job): Promise<Result>, close(): Promise<void> }} Runtime */

// Some machines set these for old OpenBLAS builds, and they slow a current NumPy.
delete process.env.OPENBLAS_CORETYPE;
delete process.env.OPENBLAS_L2_SIZE;

/**
 * @param {Omit<Job, 'task'> & { task: string }} job
 * @returns {Promise<Result>}
 */
export function runPeer(job) {
  // hessboost builds its matrix on a pool of this size, whatever `nthread` says.
  process.env.RAYON_NUM_THREADS = String(job.threads);
  return runPython(new URL('peers.py', import.meta.url), { input: job });
}

/**
 * Makes the files that a run reads, unless they are there, and returns their folder.
 * @param {import('./workloads.mjs').Run} work
 */
export async function prepareFiles(work) {
  const { kind, rows, columns, classes = 2 } = work.data;
  if (kind === 'generated') return root;
  if (kind === 'flights') return join(flights().train, '..');
  const folder = join(root, 'build', 'bench', `${kind}-${rows}x${columns}`);
  const recipe = fingerprint(['bench/data.py']);
  unlessFresh(join(folder, 'stamp'), recipe, () => {
    progress(`Generating ${relative(root, folder)}`);
    run(ensurePython(), ['bench/data.py', kind, ...[rows, columns, classes].map(String), folder]);
  });
  const modelStamp = join(folder, 'model-stamp');
  const model = fingerprint([], [recipe, work.params, work.rounds]);
  if (['predict', 'predictRow', 'explain'].includes(work.task) && !isFresh(modelStamp, model)) {
    progress('Training the model to predict with');
    await runPeer({ ...work, task: 'saveModel', threads: 0, folder });
    markFresh(modelStamp, model);
  }
  return folder;
}

/**
 * @param {string} name
 * @param {string} [dist] a build of the package to time in place of this checkout's
 * @returns {Promise<Runtime>}
 */
export async function startRuntime(name, dist) {
  if (name === 'chromium' || name === 'firefox') return startBrowser(name, dist);
  if (dist) throw new StepError('--dist needs a browser as its --runtime.');
  if (name !== 'node') throw new StepError('--runtime must be chromium, firefox or node.');
  const { runJob } = await import('./page/tasks.mjs');
  /** @type {Runtime['run']} */
  const run = (job) => {
    if (job.task === 'coldStart') throw new StepError('A cold start is timed in a browser.');
    return runJob(job);
  };
  return { version: `Node ${process.version}`, run, close: async () => {} };
}

/**
 * Each job gets a new tab. The profile is on disk, so IndexedDB is too.
 * @param {'chromium' | 'firefox'} name
 * @param {string} [dist]
 * @returns {Promise<Runtime>}
 */
async function startBrowser(name, dist = join(root, 'dist')) {
  const browser = await launch(name, { profile: temporaryFolder(), timeoutMs: 3_600_000 });
  const server = await serve({ mounts: { '/dist/': dist } });
  return {
    version: await browser.version(),
    async run(job) {
      const page = await openPage(browser, server.url);
      const folder = `/${relative(root, job.folder).replaceAll('\\', '/')}`;
      try {
        return await page.evaluate(
          async (tasks, job) => (await import(tasks)).runJob(job),
          job.task === 'coldStart' ? '/bench/page/cold.mjs' : '/bench/page/tasks.mjs',
          { ...job, folder },
        );
      } finally {
        await page.close();
      }
    },
    async close() {
      await Promise.all([browser.close(), server.close()]);
    },
  };
}
