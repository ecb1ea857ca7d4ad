// The tarball in projects that are not ES modules.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import * as esbuild from 'esbuild';
import { packageCommand, packageFolder, readJson } from '../../scripts/lib/npm.mjs';
import { assertTrained, createProject, ensureRuntimes, runNode } from './project.mjs';

/** As before Node 20.19. */
const WITHOUT_REQUIRE_ESM = '--no-experimental-require-module';

function commonJsProject() {
  const project = createProject();
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true }));
  const { code } = esbuild.transformSync(readFileSync(join(project, 'train.js')), {
    format: 'cjs',
  });
  writeFileSync(join(project, 'train.cjs'), code);
  return project;
}

for (const [module, nodeFlags] of [
  ['commonjs', [WITHOUT_REQUIRE_ESM]],
  ['node16', []],
]) {
  test(`TypeScript with module: ${module} and no DOM library compiles, and trains`, () => {
    const project = commonJsProject();
    const compilerOptions = {
      module,
      target: 'es2020',
      lib: ['es2020'],
      types: ['node'],
      typeRoots: [dirname(packageFolder('@types/node'))],
      strict: true,
      allowJs: true,
      skipDefaultLibCheck: true,
      outDir: 'out',
    };
    const settings = JSON.stringify({ compilerOptions, files: ['typed.ts'] });
    writeFileSync(join(project, 'tsconfig.json'), settings);
    runNode(project, packageCommand('typescript', 'tsc'));
    const { outcome, isOneClass } = JSON.parse(runNode(project, ...nodeFlags, 'out/typed.js'));
    assertTrained(outcome, 'threads');
    assert.ok(isOneClass);
  });
}

test('Jest with no configuration trains', async () => {
  const project = commonJsProject();
  const jest = packageCommand('jest', 'jest', await ensureRuntimes());
  runNode(project, jest, `--cacheDirectory=${join(project, 'cache')}`);
  assertTrained(readJson(join(project, 'outcome.json')), 'threads');
});

test('import and require give one copy in Node, and in a bundle', async () => {
  const project = createProject();
  writeFileSync(join(project, 'library.cjs'), "module.exports = require('wasmboost/predict');");
  const script = `import { Model } from 'wasmboost';
    import library from './library.cjs';
    console.log(Model === library.Model);`;
  writeFileSync(join(project, 'main.js'), script);
  const files = { absWorkingDir: project, entryPoints: ['main.js'], outfile: 'bundle.js' };
  await esbuild.build({ ...files, bundle: true, platform: 'node', format: 'esm' });
  for (const file of ['main.js', 'bundle.js']) assert.equal(runNode(project, file).trim(), 'true');
});

test("two copies share errors and sources, and name each other's models and data sets", () => {
  const printed = runNode(createProject(), WITHOUT_REQUIRE_ESM, 'two-copies.js');
  const { failures, ...shared } = JSON.parse(printed);
  for (const message of failures) assert.match(message, /(Model|Dataset) from another copy/);
  assert.deepEqual(shared, { isOurError: [true, false], rounds: [1, 1] });
});
