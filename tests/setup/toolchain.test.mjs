// Each route to a Rust toolchain, on a PATH that holds nothing but stand-ins for the installers.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../support/folders.mjs';
import { readSetting } from '../../scripts/lib/rust.mjs';
import { fingerprint, unlessFresh } from '../../scripts/lib/stamp.mjs';

const module = (name) => JSON.stringify(new URL(`../../scripts/lib/${name}`, import.meta.url).href);

/** Writes a program that runs `action(args, self)` in Node. */
function writeProgram(path, action, ...helpers) {
  const { mkdirSync, writeFileSync } = process.getBuiltinModule('node:fs');
  mkdirSync(process.getBuiltinModule('node:path').dirname(path), { recursive: true });
  const code = `${helpers.join('\n')}\n(${action})(process.argv.slice(2));`;
  writeFileSync(`${path}.cjs`, code);
  const command = `"${process.execPath}" "${path}.cjs"`;
  if (process.platform === 'win32') writeFileSync(`${path}.cmd`, `@${command} %*`);
  else writeFileSync(path, `#!/bin/sh\nexec ${command} "$@"`, { mode: 0o755 });
}

function writeToolchain(folder, version = '1.96.0', parts = ['wasm32-unknown-unknown', 'src']) {
  const { mkdirSync } = process.getBuiltinModule('node:fs');
  for (const part of parts) mkdirSync(`${folder}/lib/rustlib/${part}`, { recursive: true });
  const answers = JSON.stringify({ '--version': `rustc ${version}`, '--print': folder });
  writeProgram(`${folder}/bin/rustc`, `(args) => console.log(${answers}[args[0]])`);
}

const INSTALLERS = {
  micromamba(args) {
    process.getBuiltinModule('node:fs').appendFileSync(`${process.env.MACHINE}/log`, 'conda;');
    console.error('conda: a notice');
    if (process.env.CONDA_IS_OFFLINE) process.exit(1);
    const prefix = args[args.indexOf('-p') + 1];
    writeToolchain(process.platform === 'win32' ? `${prefix}/Library` : prefix);
  },
  rustup(args) {
    const fs = process.getBuiltinModule('node:fs');
    const folder = `${process.env.MACHINE}/rustup`;
    if (args[0] === 'which') console.log(`${folder}/bin/rustc`);
    if (args[1] === 'list') console.log(fs.existsSync(folder) ? '1.96.0-host' : 'stable-host');
    if (args[1] !== 'install') return;
    fs.appendFileSync(`${process.env.MACHINE}/log`, 'rustup;');
    writeToolchain(folder);
  },
};

/** A machine with these installers. `setUp` reports which toolchain is chosen, and the installs. */
function machine(...installers) {
  const folder = join(temporaryFolder(), 'with space');
  for (const name of installers) {
    const action = `({ ${INSTALLERS[name]} }).${name}`;
    writeProgram(join(folder, 'bin', name), action, writeProgram, writeToolchain);
  }
  const script = `import { ensureRust, sysroot } from ${module('rust.mjs')};
    import { main } from ${module('system.mjs')};
    await main(() => { ensureRust(); console.log(sysroot()); });`;
  const setUp = (settings) => {
    const places = { PATH: join(folder, 'bin'), WASMBOOST_CACHE: join(folder, 'cache') };
    const { status, stdout, stderr } = spawnSync(process.execPath, ['--input-type=module'], {
      input: script,
      env: { ...process.env, ...places, MACHINE: folder, ...settings },
      encoding: 'utf8',
    });
    const log = join(folder, 'log');
    return {
      status,
      stderr,
      chosen: stdout.trim(),
      installs: existsSync(log) ? readFileSync(log, 'utf8') : '',
    };
  };
  return { folder, setUp };
}

test('a complete toolchain on PATH is used as it is', () => {
  const { folder, setUp } = machine('micromamba', 'rustup');
  writeToolchain(folder);
  assert.deepEqual(setUp(), { status: 0, stderr: '', chosen: folder, installs: '' });
});

for (const [fault, version, parts] of [
  ['is too old', '1.70.0', undefined],
  ['lacks the wasm target', '1.96.0', ['src']],
  ['lacks rust-src', '1.96.0', ['wasm32-unknown-unknown']],
]) {
  test(`conda installs once when the toolchain on PATH ${fault}`, () => {
    const { folder, setUp } = machine('micromamba', 'rustup');
    writeToolchain(folder, version, parts);
    assert.match(setUp().stderr, /Installing Rust .* conda-forge/);
    const { chosen, installs } = setUp();
    assert.match(chosen, /cache.rust-1/);
    assert.equal(installs, 'conda;');
  });
}

test('rustup installs once when there is no conda', () => {
  const { setUp } = machine('rustup');
  assert.match(setUp().stderr, /Installing Rust .* rustup/);
  const { chosen, installs } = setUp();
  assert.match(chosen, /rustup$/);
  assert.equal(installs, 'rustup;');
});

test('rustup takes over when conda fails, and only the steps are printed', () => {
  const { status, installs, stderr } = machine('micromamba', 'rustup').setUp({
    CONDA_IS_OFFLINE: '1',
  });
  assert.deepEqual({ status, installs }, { status: 0, installs: 'conda;rustup;' });
  assert.match(stderr, /^(> Installing .*\n){2}$/);
});

test('when every route fails, what the installers said is shown', () => {
  const { status, stderr } = machine('micromamba').setUp({ CONDA_IS_OFFLINE: '1' });
  assert.equal(status, 1);
  assert.match(stderr, /conda: a notice\s+Failed \(exit code 1\).*install rustup/s);
});

test('with no installer, one sentence says what to install', () => {
  const { status, stderr } = machine().setUp();
  assert.equal(status, 1);
  assert.match(stderr.trim(), /^[^\n]*install rustup[^\n]*$/);
});

test("the glue's generator is of wasm-bindgen's own version", () => {
  const versionOf = (crate, lock) => readSetting(lock, RegExp(`"${crate}"\\s+version = "(.+)"`));
  assert.equal(
    versionOf('wasm-bindgen-cli-support', 'scripts/bindgen/Cargo.lock'),
    versionOf('wasm-bindgen', 'Cargo.lock'),
  );
});

test('a step runs again only after its inputs change or it fails', () => {
  const source = join(temporaryFolder(), 'src', 'lib.rs');
  const stamp = join(temporaryFolder(), 'stamp');
  mkdirSync(dirname(source));
  let runs = 0;
  const build = (text, work = () => runs++) => {
    writeFileSync(source, text);
    unlessFresh(stamp, fingerprint([dirname(source)]), work);
    return runs;
  };
  assert.deepEqual([build('a'), build('a'), build('b')], [1, 1, 2]);
  assert.throws(() => build('c', assert.fail));
  assert.equal(build('b'), 3);
});
