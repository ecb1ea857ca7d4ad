// What the tarball holds.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { publint } from 'publint';
import { packageCommand, readJson } from '../../scripts/lib/npm.mjs';
import { filesUnder } from '../../scripts/lib/stamp.mjs';
import { cache } from '../../scripts/lib/system.mjs';
import { freshProject, root, tarball } from '../support/index.mjs';
import { ENTRIES } from './project.mjs';

const installed = join(freshProject(), 'node_modules', 'wasmboost');
const files = filesUnder(installed).map((file) => relative(installed, file).replaceAll('\\', '/'));

test('it needs no Rust, no install script and no other package', () => {
  const loose = files.filter((file) => !/^(dist|docs)\//.test(file));
  assert.deepEqual(loose, ['LICENSE', 'README.md', 'package.json']);
  const { scripts, dependencies, peerDependencies } = readJson(join(installed, 'package.json'));
  assert.deepEqual(
    Object.keys(scripts).filter((name) => name.endsWith('install')),
    [],
  );
  assert.deepEqual({ ...dependencies, ...peerDependencies }, {});
});

test('it holds the three builds, with their panic messages', () => {
  const builds = ['predict', 'single', 'threads'].map((name) => `dist/wasmboost-${name}.wasm`);
  assert.deepEqual(
    files.filter((file) => file.endsWith('.wasm')),
    builds,
  );
  for (const file of builds) {
    assert.ok(readFileSync(join(installed, file)).includes('index out of bounds'), file);
  }
});

test('its CommonJS modules and declarations are under a tenth of it', () => {
  const size = (names) =>
    names.reduce((sum, name) => sum + statSync(join(installed, name)).size, 0);
  assert.ok(size(files.filter((file) => file.startsWith('dist/cjs/'))) < size(files) / 10);
});

test('it holds every page that the README links to', () => {
  const links = readFileSync(join(installed, 'README.md'), 'utf8').match(/(?<=\]\()docs\/[^)#]+/g);
  assert.deepEqual(
    links.filter((link) => !files.includes(link)),
    [],
  );
});

test('it holds no path of the machine that built it', () => {
  const folders = [root, homedir(), cache].flatMap((path) => [`${path}/`, `${path}\\`]);
  for (const file of files) {
    const bytes = readFileSync(join(installed, file));
    assert.deepEqual(
      folders.filter((folder) => bytes.includes(folder)),
      [],
      file,
    );
  }
});

test('it carries the licences of the code bundled into it', () => {
  const notices = readFileSync(join(installed, 'dist', 'third-party-licenses.txt'), 'utf8');
  for (const name of ['hyparquet', 'rayon', 'wasm-bindgen']) {
    assert.match(notices, new RegExp(`^${name} \\d`, 'm'));
  }
});

test('publint has no complaint', async () => {
  const { messages } = await publint({ pkgDir: installed, pack: false, level: 'warning' });
  assert.deepEqual(messages, []);
});

test('arethetypeswrong has no complaint', () => {
  const entries = ['--entrypoints', ...ENTRIES];
  const command = [packageCommand('@arethetypeswrong/cli', 'attw'), tarball()];
  const { status, stdout, stderr } = spawnSync(process.execPath, [...command, ...entries], {
    encoding: 'utf8',
  });
  assert.equal(status, 0, stdout + stderr);
});
