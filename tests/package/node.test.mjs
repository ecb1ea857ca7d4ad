// The tarball in Node, on a server that renders pages, and from a git URL.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { root, temporaryFolder } from '../support/index.mjs';
import { assertTrained, createProject, ENTRIES, runNode } from './project.mjs';

test('trains on threads in Node', () => {
  assertTrained(JSON.parse(runNode(createProject(), 'node.js')), 'threads');
});

for (const [format, outfile] of [
  ['esm', 'bundle.mjs'],
  ['cjs', 'bundle.cjs'],
]) {
  test(`trains in Node from a lone ${format} bundle`, async () => {
    const project = createProject();
    const files = { absWorkingDir: project, entryPoints: ['node.js'], outfile };
    await esbuild.build({ ...files, bundle: true, platform: 'node', format, logLevel: 'error' });
    rmSync(join(project, 'node_modules'), { recursive: true });
    assertTrained(JSON.parse(runNode(project, outfile)), 'threads');
  });
}

test('importing starts nothing and touches nothing of the platform', () => {
  const script = `
    const touched = [];
    const watch = (owner, name) => {
      const value = owner[name];
      Object.defineProperty(owner, name, { get: () => (touched.push(name), value) });
    };
    const names = 'window document navigator location Worker indexedDB fetch WebAssembly ' +
      'SharedArrayBuffer MessageChannel setTimeout setInterval addEventListener';
    for (const name of names.split(' ')) watch(globalThis, name);
    watch(process, 'getBuiltinModule');
    const before = new Set(Reflect.ownKeys(globalThis));
    for (const entry of ${JSON.stringify(ENTRIES)}) await import('wasmboost' + entry.slice(1));
    const added = Reflect.ownKeys(globalThis).filter((key) => !before.has(key)).map(String);
    console.log(JSON.stringify({ touched, added }));`;
  const outcome = JSON.parse(runNode(createProject(), '--input-type=module', '-e', script));
  assert.deepEqual(outcome, { touched: [], added: [] });
});

test("Vite's server build of a page that imports it renders", async () => {
  const project = createProject();
  writeFileSync(
    join(project, 'render.js'),
    "import { run } from './train.js'; console.log(typeof run);",
  );
  await vite.build({
    root: project,
    logLevel: 'error',
    build: { ssr: 'render.js' },
    ssr: { noExternal: true },
  });
  assert.equal(runNode(project, 'dist/render.js').trim(), 'function');
});

/** Commits the working tree's sources, and nothing built, to a new repository. */
function snapshot() {
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  const repository = temporaryFolder();
  const files = git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split(
    '\0',
  );
  for (const file of files.filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(repository, file));
  }
  git(repository, 'init', '--quiet');
  git(repository, 'add', '.');
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
  git(repository, ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-qm', 'Snapshot');
  return repository;
}

test('installing from a git URL builds the package, and it trains', () => {
  // The crate itself is compiled afresh; only its dependencies are spared.
  process.env.CARGO_TARGET_DIR ??= join(root, 'target');
  const project = createProject(`git+${pathToFileURL(snapshot())}`);
  assertTrained(JSON.parse(runNode(project, 'node.js')), 'threads');
});
