// How the program behaves in a shell: mistakes, files, pipes, signals and terminals.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, linkSync, openSync, readFileSync, readdirSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { Model } from 'wasmboost';
import { readJson } from '../../scripts/lib/npm.mjs';
import { evalPython, root } from '../support/index.mjs';
import {
  PROGRAM,
  ended,
  fails,
  folder,
  read,
  rows,
  start,
  succeeds,
  table,
  write,
} from './cli.mjs';

const drafts = () => readdirSync(folder).filter((name) => name.endsWith('.part'));

function feedForEver(child) {
  function* lines() {
    yield 'town,size\n';
    for (;;) yield 'Oslo,50\n'.repeat(10_000);
  }
  Readable.from(lines()).pipe(child.stdin);
}

/** Runs it on a terminal. Each time that `cue` shows, up to `presses` times, Ctrl-C is pressed. */
function onTerminal(args, { cue = '', presses = 0 } = {}) {
  const script = `
import json, os, pty, sys
folder, cue, presses, *command = json.load(sys.stdin)
child, terminal = pty.fork()
if child == 0:
    os.chdir(folder)
    os.execve(command[0], command, {**os.environ, "TERM": "xterm"})
shown = b""
try:
    while chunk := os.read(terminal, 65536):
        shown += chunk
        if presses and cue.encode() in chunk:
            presses -= 1
            os.write(terminal, b"\\x03")
except OSError:
    pass
print(json.dumps({"shown": shown.decode(), "status": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}))
`;
  return evalPython(script, {
    input: [folder, cue, presses, process.execPath, PROGRAM, ...args.split(' ')],
  });
}

test('it has help, and the manual has every flag', async () => {
  const { version } = readJson(join(root, 'package.json'));
  assert.equal((await succeeds('--version')).stdout, `${version}\n`);
  const manual = readFileSync(join(root, 'docs', 'cli.md'), 'utf8');
  const commands = (await succeeds('')).stdout.match(/(?<=^ {2})\w+(?= {2})/gm);
  assert.equal(commands.length, 6);
  for (const name of commands) {
    const flags = (await succeeds(`${name} --nonsense --help`)).stdout.match(/--[a-z-]+/g);
    assert.deepEqual(
      flags.filter((flag) => !new RegExp(`${flag}(?![a-z-])`).test(manual)),
      [],
      name,
    );
  }
});

test('a mistake in the command exits with 2, and is told in flags', async () => {
  const train = 'train houses.csv -l sold';
  for (const [args, message] of [
    ['trian', /Did you mean "train"/],
    ['train houses.csv', /with --label/],
    ['train houses.csv --lable sold', /no flag --lable\. Did you mean "--label"/],
    ['train houses.csv --label --json', /--label needs a value/],
    [`${train} --time-limit soon`, /--time-limit must be a time such as 30s/],
    [`${train} --rounds 5`, /--rounds is for one booster.*--params/],
    [`${train} --params {} --effort best`, /--effort is for the search/],
    [`${train} --params {eta:1}`, /--params is not valid JSON/],
    [`${train} --params {"num_boost_round":1}`, /Use --rounds\.$/m],
    [`${train} --params {} --early-stopping 3`, /^error: --early-stopping needs --validation,/],
    [`${train} --features sold`, /"sold" is in both --features and --label\./],
    [`${train} --gap 1`, /--gap needs --order-by, or --split ordered/],
    [`${train} --sheet a`, /--sheet does not apply to csv/],
    ['predict houses.ubj houses.csv -o scored.xlsx', /output is CSV/],
    [`${train} -o other.csv`, /other\.csv names a table/],
    ['convert houses.ubj -o houses.bin', /--to/],
    ['convert houses.ubj other.json', /one model\. Name the new file with --out/],
  ]) {
    await fails(args, 2, message);
  }
});

test('a fault in a file exits with 1', async () => {
  await fails(
    'inspect none.csv',
    1,
    /^error: Cannot read none\.csv: no such file or directory\.\n$/,
  );
  await fails('inspect', 1, /standard input: it is empty/);
  await fails('inspect', 1, /Python pickle: use save_model/, Buffer.of(0x80, 4, 0x95, 0x2e));
  await fails('predict houses.csv houses.ubj', 1, /model comes before the table/);
  await fails(
    'inspect - --ignore autoTrain',
    1,
    /no column "autoTrain", which is in --ignore/,
    table,
  );
  const { stdout } = await fails('inspect --json', 1, /Set --date-order\./, 'day\n01/02/2024\n');
  const { code, line, column } = JSON.parse(stdout).error;
  assert.deepEqual({ code, line, column }, { code: 'INVALID_DATA', line: 2, column: 'day' });
});

test('no input is overwritten, under any name', async () => {
  linkSync(join(folder, 'houses.csv'), join(folder, 'same.csv'));
  await fails('predict houses.ubj houses.csv -o same.csv', 2, /overwrite houses\.csv/);
  await fails('convert houses.ubj -o ./houses.ubj', 2, /overwrite houses\.ubj/);
  const file = openSync(join(folder, 'houses.csv'), 'a+');
  const fromIt = start('predict houses.ubj -o houses.csv', [file, 'pipe', 'pipe']);
  assert.match((await ended(fromIt)).stderr, /overwrite standard input/);
  const intoIt = start('predict houses.ubj houses.csv', ['ignore', file, 'pipe']);
  assert.match((await ended(intoIt)).stderr, /overwrite houses\.csv/);
  closeSync(file);
  assert.equal(read('houses.csv').toString(), table);
});

test('a failure or a signal leaves the earlier output as it was', async () => {
  write('kept.csv', 'earlier');
  const late = `town,size\n${'Oslo,50\n'.repeat(100_000)}Oslo,many\n`;
  await fails('predict houses.ubj --strict -o kept.csv', 1, /Line 100002/, late);

  const watcher = watch(folder);
  const child = start('predict houses.ubj -o kept.csv');
  feedForEver(child);
  while (!drafts().some((name) => statSync(join(folder, name)).size > 0))
    await once(watcher, 'change');
  watcher.close();
  child.kill('SIGTERM');
  assert.equal((await ended(child)).status, 143);
  assert.deepEqual([read('kept.csv').toString(), drafts()], ['earlier', []]);
});

test('an endless input streams, and a closed pipe ends it quietly', async () => {
  const child = start('predict houses.ubj');
  feedForEver(child);
  let complaints = '';
  child.stderr.on('data', (text) => (complaints += text));
  for await (const text of child.stdout) if (text.includes('Oslo,50,no')) break;
  assert.deepEqual([await once(child, 'close'), complaints], [[0, null], '']);
});

test('on a terminal it shows progress, and Ctrl-C keeps the best model so far', async () => {
  const args = 'train houses.csv -l sold --time-limit 1h -o stopped.ubj';
  const { shown, status } = await onTerminal(args, { cue: 'Training', presses: 1 });
  assert.match(shown, /\rTraining .*logloss.*saved the best model so far/s);
  assert.equal(status, 130);
  assert.equal((await Model.load(read('stopped.ubj'))).classify(rows).length, rows.length);
});

test("a file's text puts no control code on the terminal", async () => {
  const code = '\x1b]0;title\x07\x9b2J\u202e';
  write('codes.csv', `town,size,${code}\n${code},1,${code}\n${'Oslo,2,b\n'.repeat(50)}`);
  for (const args of ['inspect -q', 'inspect -q --json', 'inspect -q -l y', 'predict houses.ubj']) {
    const { shown } = await onTerminal(`${args} codes.csv`);
    assert.match(shown, /\\u001b\]0;title/, args);
    assert.doesNotMatch(shown.replaceAll('\r\n', ''), /[\p{Cc}\u202e]/u, args);
  }
  assert.ok((await succeeds('predict houses.ubj codes.csv')).stdout.includes(code));
});
