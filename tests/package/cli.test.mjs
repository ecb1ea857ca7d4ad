// The program, as npx finds it in a project that has installed the tarball.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NESTED_NPM } from '../../scripts/lib/npm.mjs';
import { freshProject } from '../support/index.mjs';

test('npx wasmboost trains a model and scores a pipe with it', () => {
  const cwd = freshProject();
  const env = { ...process.env, ...NESTED_NPM };
  const npx = (args, input) =>
    execSync(`npx --offline --no wasmboost ${args}`, { cwd, env, input, encoding: 'utf8' });
  writeFileSync(join(cwd, 'sizes.csv'), `size,kind\n${'1,small\n9,large\n'.repeat(20)}`);
  npx('train sizes.csv --label kind --effort quick --quiet');
  assert.match(npx('predict model.ubj', '[{"size":9}]'), /^size,prediction,.*\n9,large,/);
});
