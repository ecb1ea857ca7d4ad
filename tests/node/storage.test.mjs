// What Node keeps on disk, when files are damaged, left behind or not ours.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { Dataset, configure, engineInfo, listStorage, shutdown, train } from 'wasmboost';
import { digest, failure, table, until } from '../browser/engine/rows.mjs';
import { temporaryFolder } from '../support/index.mjs';

const rows = table(3000);
const named = (name, storage) => ({ label: 'y', storage: { name, ...storage } });
const save = async (name) => (await Dataset.from(rows, named(name))).dispose();
const codeOf = async (promise) => (await failure(promise)).code;
let directory;

beforeEach(async () => {
  await shutdown();
  directory = temporaryFolder();
  configure({ threads: 1, directory });
});

function filesIn(folder) {
  const path = join(directory, folder);
  return fs.existsSync(path) ? fs.readdirSync(path).map((name) => join(path, name)) : [];
}

function write(...parts) {
  const file = join(directory, ...parts);
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, '');
  return file;
}

async function assertWhole(name) {
  const data = await Dataset.open(name);
  const models = [await train(data, { rounds: 1 }), await train(rows, { label: 'y', rounds: 1 })];
  await data.dispose();
  assert.equal(await digest(models[0]), await digest(models[1]));
}

/** Starts a new engine, and waits until its sweep has come to the last of the stores. */
async function restartAndSweep() {
  await shutdown();
  const last = write('pages', `saved-${'f'.repeat(32)}`, '0.pages');
  await engineInfo();
  await until(() => !fs.existsSync(dirname(last)));
}

const damages = {
  'cut short': (file) => fs.truncateSync(file, 10),
  overwritten: (file) => fs.writeFileSync(file, 'sixteen bytes ..'.repeat(9), { flag: 'r+' }),
  deleted: (file) => fs.rmSync(file),
};

for (const [what, damage] of Object.entries(damages)) {
  test(`a data set stays if a page file of its replacement is ${what}`, async () => {
    await save('a');
    const [old] = filesIn('pages');
    const newFile = () => join(filesIn('pages').find((it) => it !== old) ?? directory, '0.pages');
    async function* source() {
      yield* Array(4).fill(table(70_000));
      await until(() => fs.statSync(newFile(), { throwIfNoEntry: false })?.size > 1000);
      damage(newFile());
    }
    // Raw pages that stay in memory are never read by the build itself.
    const options = named('a', { keepRaw: true, memoryLimit: 2 ** 21 });
    assert.equal(await codeOf(Dataset.from(source(), options)), 'STORAGE_CORRUPT');

    async function* batch() {
      yield table(70_000);
    }
    let isDamaged = false;
    const onProgress = () => {
      if (isDamaged || !fs.existsSync(join(dirname(newFile()), `${2 ** 32 - 1}.pages`))) return;
      isDamaged = true;
      damage(join(dirname(newFile()), '1.pages'));
    };
    const late = Dataset.from(batch(), { ...named('a'), onProgress });
    assert.equal(await codeOf(late), 'STORAGE_CORRUPT');
    assert.deepEqual(filesIn('pages'), [old]);
    await assertWhole('a');
  });
}

test('a change to any byte of a record is STORAGE_CORRUPT', async () => {
  await (await Dataset.from(table(20), { ...named('a'), positiveClass: 'no' })).dispose();
  const [file] = filesIn('datasets');
  const whole = fs.readFileSync(file);
  const checksumKey = whole.indexOf('checksum');
  for (let at = 0; at < whole.indexOf('\n') + 20; at++) {
    if (at >= checksumKey && at < checksumKey + 'checksum'.length) continue;
    fs.writeFileSync(file, whole.with(at, whole[at] ^ 1));
    assert.equal(await codeOf(Dataset.open('a')), 'STORAGE_CORRUPT', `byte ${at}`);
  }
  fs.writeFileSync(file, whole);
  const data = await Dataset.open('a');
  assert.equal((await train(data, { rounds: 1 })).rounds, 1);
});

test('pages wait for a record that cannot be read, and go when its name is deleted', async () => {
  await save('a');
  const [[file], pages] = [filesIn('datasets'), filesIn('pages')];
  const whole = fs.readFileSync(file);
  const open = await Dataset.open('a');
  fs.writeFileSync(file, whole.subarray(0, 30));
  await open.dispose();
  await save('b');
  await save('b');
  await Dataset.delete('b');
  assert.deepEqual(filesIn('pages'), pages);
  // Deleting a damaged record sweeps at once, as a new engine would in its own time.
  await save('b');
  fs.writeFileSync(
    filesIn('datasets').find((it) => it !== file),
    '',
  );
  await Dataset.delete('b');
  fs.writeFileSync(file, whole);
  await assertWhole('a');

  fs.writeFileSync(file, '');
  assert.deepEqual([await Dataset.delete('a'), filesIn('pages')], [true, []]);
});

test("a sweep leaves the user's own files in a folder named pages", async () => {
  const own = [write('pages', 'index.js'), write('pages', 'saved-searches', 'index.js')];
  await restartAndSweep();
  assert.deepEqual(own.filter(fs.existsSync), own);
});

test("a sweep takes a dead process's drafts and locks, and no others", async () => {
  const data = await Dataset.from(rows, named('a'));
  const [scratch] = filesIn('.').filter((path) => /wasmboost-[^/\\]+$/.test(path));
  const host = scratch.split('-').at(-3);
  await data.dispose();
  const writer = (host, pid) => `wasmboost-${host}-${pid}-${'0'.repeat(16)}`;
  const dead = writer(host, spawnSync(process.execPath, ['--version']).pid);
  const drafts = (name) =>
    ['datasets', 'checkpoints', 'locks'].map((it) => write(it, `draft-${name}`));
  const kept = [writer(host, process.pid), writer('00000000', 1), 'of-mine'].flatMap(drafts);
  const old = drafts(writer('00000000', 2));
  for (const file of old) fs.utimesSync(file, 1000, 1000);
  const lock = write('locks', `${'0'.repeat(32)}.exclusive.${dead}.0`);
  fs.writeFileSync(lock, join(directory, dead));
  const left = [...drafts(dead), ...old, lock];

  await restartAndSweep();
  await until(() => !left.some(fs.existsSync));
  assert.deepEqual(kept.filter(fs.existsSync), kept);
});

test('pages stay for a reader that has been suspended for an hour', async () => {
  await save('a');
  const data = await Dataset.open('a');
  const suspended = `${filesIn('locks')[0]}-suspended`;
  await data.dispose();
  fs.writeFileSync(suspended, join(directory, `wasmboost-00000000-1-${'0'.repeat(16)}`));
  const anHourAgo = new Date(Date.now() - 3_600_000);
  fs.utimesSync(suspended, anHourAgo, anHourAgo);
  await Dataset.delete('a');
  assert.equal(filesIn('pages').length, 1);
});

test('listStorage shows all that is on disk, and what is in use', async () => {
  const listed = async () =>
    (await listStorage()).map(({ kind, name, inUse }) => [kind, name, inUse]);
  await save('a');
  const open = await Dataset.from(rows, named('b'));
  const unnamed = await Dataset.from(rows, named(undefined, { memoryLimit: 0 }));
  const cache = ['cache', undefined, true];
  assert.deepEqual(await listed(), [['dataset', 'a', false], ['dataset', 'b', true], cache]);
  const [{ bytes, savedAt }] = await Dataset.list();
  const item = { kind: 'dataset', name: 'a', bytes, savedAt, inUse: false };
  assert.deepEqual((await listStorage())[0], item);

  await Dataset.delete('b');
  fs.writeFileSync(filesIn('datasets')[0], '');
  const damaged = ['dataset', undefined, false];
  const expected = [['cache', undefined, false], cache, cache, damaged];
  assert.deepEqual((await listed()).sort(), expected);

  await Promise.all([open.dispose(), unnamed.dispose(), Dataset.delete('a')]);
  assert.deepEqual(await listed(), []);
});

test('a named data set keeps the units of its features and its label', async () => {
  const column = (unit) => Array.from({ length: 12 }, (_, row) => `${row}${unit}`);
  const amounts = { length: column(' cm'), share: column('%'), y: column(' kg') };
  await (await Dataset.from(amounts, named('amounts'))).dispose();
  const data = await Dataset.open('amounts');
  const stored = await train(data, { rounds: 1 });
  await data.dispose();
  assert.deepEqual(stored.save(), (await train(amounts, { label: 'y', rounds: 1 })).save());
});
