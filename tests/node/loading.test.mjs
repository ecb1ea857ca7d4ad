// What a wrong address or a missing file says.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root, serve, temporaryFolder } from '../support/index.mjs';

const dist = join(root, 'dist');
const rows = [1, 2, 3].map((x) => ({ x, y: 2 * x }));
const train = (w) => w.train(rows, { label: 'y', rounds: 1 });

/** A copy of the package that has loaded nothing yet, without the files that match. */
async function freshPackage(t, lost = /^$/) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  for (const name of readdirSync(dist).filter((name) => !lost.test(name))) {
    cpSync(join(dist, name), join(folder, name), { recursive: true });
  }
  const w = await import(pathToFileURL(join(folder, 'index.js')));
  w.configure({ threads: 1 });
  t.after(w.shutdown);
  return { w, folder, address: (name) => pathToFileURL(join(folder, name)).href };
}

/** Checks that a call fails to load, and that its message holds these parts in this order. */
async function assertFails(call, ...parts) {
  const escaped = parts.map((part) => part.replace(/[^\w ]/g, '\\$&'));
  await assert.rejects(call, { code: 'LOAD_FAILED', message: new RegExp(escaped.join('.*'), 's') });
}

const site = temporaryFolder();
const predictBytes = readFileSync(join(dist, 'wasmboost-predict.wasm'));
writeFileSync(join(site, 'index.html'), '\n<!doctype html><title>App</title>');
writeFileSync(join(site, 'empty'), '');
writeFileSync(join(site, 'cut.wasm'), predictBytes.subarray(0, 1000));
writeFileSync(join(site, 'foreign.wasm'), '\0asm\x01\0\0\0');
// The file ends with the name of its release.
writeFileSync(join(site, 'old.wasm'), Buffer.concat([predictBytes.subarray(0, -1), Buffer.of(63)]));
const server = await serve({ folder: site, mounts: { '/dist/': dist } });
after(server.close);

for (const [build, other] of [
  ['threads', 'predict'],
  ['single', 'threads'],
  ['predict', 'threads'],
]) {
  test(`a wrong address of the ${build} build is named, with what is wrong`, async (t) => {
    const { w } = await freshPackage(t);
    for (const [address, fault] of [
      [`${server.url}/absent.wasm`, 'the server answered 404'],
      [`${server.url}/index.html`, 'it is an HTML page'],
      [`${server.url}/empty`, 'it is not WebAssembly'],
      [`${server.url}/cut.wasm`, 'the file must be whole'],
      [`${server.url}/foreign.wasm`, 'it does not belong to this release'],
      [`${server.url}/old.wasm`, 'it does not belong to this release'],
      [`${server.url}/dist/wasmboost-${other}.wasm`, `it is the ${other} build`],
      [join(site, 'absent.wasm'), 'no such file'],
    ]) {
      w.configure({ build: build === 'single' ? 'single' : 'auto', wasmUrl: { [build]: address } });
      await assertFails(train(w), `wasmboost-${build}.wasm from ${address}: `, fault);
    }
    w.configure({ build: 'auto', wasmUrl: `${server.url}/dist/` });
    assert.equal((await train(w)).rounds, 1);
    assert.equal((await w.engineInfo()).build, 'threads');
  });
}

test('the inline copies stand in for files that are lost or stale', async (t) => {
  const { w, folder } = await freshPackage(t, /^worker\.js$|\.wasm$/);
  cpSync(join(site, 'old.wasm'), join(folder, 'wasmboost-predict.wasm'));
  assert.equal((await train(w)).rounds, 1);
  assert.equal((await w.engineInfo()).build, 'threads');
});

test('when a file and its inline copy both fail, both causes are given', async (t) => {
  for (const [lost, file, fault] of [
    [/^wasmboost-predict|^inline-predict/, 'wasmboost-predict.wasm', 'no such file'],
    [/^worker|^inline-worker/, 'worker.js', 'Cannot find module'],
  ]) {
    const { w, address } = await freshPackage(t, lost);
    await assertFails(train(w), address(file), fault, 'its inline copy', 'inline-');
  }
});

test('when the single build fails too, the failure of the threads is kept', async (t) => {
  const { w, address } = await freshPackage(t, /-threads/);
  w.configure({ wasmUrl: { single: `${server.url}/absent.wasm` } });
  await assertFails(w.engineInfo(), address('wasmboost-threads.wasm'), 'absent.wasm', '404');
});

test('a wrong workerUrl is named', async (t) => {
  const { w } = await freshPackage(t);
  const workerUrl = join(site, 'absent.js');
  w.configure({ workerUrl });
  await assertFails(w.engineInfo(), `from ${workerUrl}: `, 'Cannot find module');
});
