// Bundles the command line. It imports the package's entries, as any other program would.
import { basename, join } from 'node:path';
import * as esbuild from 'esbuild';
import { root } from './system.mjs';

/** @type {esbuild.Plugin} */
const entriesStayOut = {
  name: 'entries-stay-out',
  setup(build) {
    build.onResolve({ filter: /^(\.\.\/)+(index|parquet|xlsx)\.js$/ }, ({ path, importer }) =>
      importer.startsWith(join(root, 'js'))
        ? { path: `./${basename(path)}`, external: true }
        : undefined,
    );
  },
};

/**
 * Writes dist/cli.js, and returns esbuild's record of it.
 * @param {{ minify: boolean }} options
 */
export async function bundleCli({ minify }) {
  const { metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: { cli: 'js/cli/main.ts' },
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
    plugins: [entriesStayOut],
    metafile: true,
    minify,
  });
  return metafile;
}
