// The tarball in Deno, and in a Bun whose engine has the fault of Safari 26.2: see src/wasm/bulk.rs.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { packageCommand, packageFolder } from '../../scripts/lib/npm.mjs';
import { isWindows } from '../../scripts/lib/system.mjs';
import { DIST, assertTrained, createProject, ensureRuntimes, runIn, runNode } from './project.mjs';

const runtimes = await ensureRuntimes();
const project = createProject();
const inNode = JSON.parse(runNode(project, 'growing.js'));

function bun() {
  const platform = `${isWindows ? 'windows' : process.platform}-${process.arch.replace('arm', 'aarch')}`;
  return [join(packageFolder(`@oven/bun-${platform}`, runtimes), 'bin', 'bun')];
}

function deno() {
  const permissions = ['--allow-read', '--allow-write', '--allow-sys', '--allow-env'];
  return [process.execPath, packageCommand('deno', 'deno', runtimes), 'run', ...permissions];
}

for (const [name, command] of Object.entries({ Bun: bun, Deno: deno })) {
  const run = (...args) => JSON.parse(runIn(project, ...command(), ...args));

  test(`trains in ${name}`, () => assertTrained(run('node.js'), 'threads'));

  test(`the command line runs in ${name}`, () => {
    writeFileSync(join(project, 'small.csv'), 'size,kind\n1,small\n9,large\n');
    assert.equal(run(`.${DIST}/cli.js`, 'inspect', 'small.csv', '--json').rows, 2);
  });

  test(`${name}'s threads give Node's model while their memory grows`, () => {
    assert.deepEqual(run('growing.js'), { digest: inNode.digest, threads: 4, hasGrown: true });
  });
}
