// The `Model` class, through the predict entry alone.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { matrix, Model, sparseMatrix } from 'wasmboost/predict';
import { serve, temporaryFolder } from '../support/index.mjs';
import { assertClose, fixture, fixtures, fromBase64, makeRows, refusal } from './support.mjs';

const { rows, cases } = fixture('3.1.3');
const fileOf = (name) => cases.find((it) => it.name === name);
const load = (name, options) => Model.load(fileOf(name).json, options);
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe('load', () => {
  const { ubj, json } = fileOf('categories');
  const bytes = fromBase64(ubj);

  test('takes every kind of input', async (t) => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'model.ubj'), bytes);
    const server = await serve({ folder });
    t.after(() => server.close());
    const padded = new Uint8Array([0, ...bytes, 0]);
    const inputs = [
      bytes.buffer,
      new DataView(padded.buffer, 1, bytes.length),
      `\n ${JSON.stringify(JSON.parse(json), null, 2)}`,
      new Blob(['\ufeff', json]),
      new Response(bytes),
      pathToFileURL(join(folder, 'model.ubj')),
      new URL('/model.ubj', server.url),
    ];
    const expected = (await Model.load(bytes)).save();
    for (const input of inputs) assert.deepEqual((await Model.load(input)).save(), expected);
    await assert.rejects(
      Model.load(new URL('/absent', server.url)),
      refusal('FETCH_FAILED', /404/),
    );
  });

  test('says what is wrong with anything else', async () => {
    const faults = [
      ['model.json', refusal('INVALID_MODEL', /pass a URL/)],
      ['<!doctype html>', refusal('INVALID_MODEL', /web page/)],
      [new Uint8Array(), refusal('INVALID_MODEL', /empty/)],
      [bytes.subarray(0, 999), refusal('INVALID_MODEL', /cut short/)],
      ['{}', refusal('INVALID_MODEL', /has no "learner"/)],
      [JSON.parse(json), refusal('INVALID_OPTION', /JSON text/)],
      [undefined, refusal('INVALID_OPTION')],
      [new Response('', { status: 500 }), refusal('FETCH_FAILED', /500/)],
    ];
    for (const [input, error] of faults) await assert.rejects(Model.load(input), error);
    assert.throws(() => new Model(), refusal('INVALID_OPTION', /Model.load/));
  });

  test('keeps nothing that the caller can change', async () => {
    const copy = bytes.slice();
    const loading = Model.load(copy);
    copy.fill(0);
    const model = await loading;
    model.save().fill(0);
    assert.deepEqual(model.save(), (await Model.load(bytes)).save());
    assert.throws(() => model.features[3].categories.push('x'), TypeError);
  });

  test('names what the file does not, and saves those names', async () => {
    const features = ['x', '__proto__', '2020'];
    const named = await load('binary:logistic', { features, classes: [-0.1, 1e300] });
    const again = await Model.load(named.save());
    assert.deepEqual(Object.keys(again.importance()).sort(), features.toSorted());
    assert.deepEqual(again.classes, [-0.1, 1e300]);
    const row = JSON.parse('{ "2020": 1, "x": 2, "__proto__": -1 }');
    assert.deepEqual(again.predict([row]), (await load('binary:logistic')).predict([[2, -1, 1]]));
  });

  test('refuses names that do not fit', async () => {
    const faults = [
      ['unnamed', { features: ['a'] }, /1 names .*, but the model has 3/],
      ['unnamed', { features: ['a', 'b', 'a'] }, /"a" is repeated/],
      ['unnamed', { classes: ['a', 'b'] }, /reg:squarederror has no classes/],
      ['forest', { classes: ['a', 'b'] }, /2 labels .*, but the model has 3/],
      ['forest', { classes: ['a', 'b', 1] }, /one type/],
      ['categories', { categories: { town: [] } }, /"town"/],
      ['categories', { categories: { city: ['a'] } }, /no name for code/],
      ['unnamed', { rounds: 'best' }, /no best_iteration/],
      ['unnamed', { feature: [] }, /Did you mean "features"/],
    ];
    for (const [name, options, message] of faults) {
      await assert.rejects(load(name, options), refusal('INVALID_OPTION', message));
    }
  });

  test('uses all rounds with a warning, or stops at the best', async () => {
    const stopped = json.replace('"attributes":{}', '"attributes":{"best_iteration":"1"}');
    const all = await Model.load(stopped);
    assert.match(all.warnings.join(), /best after 2 of its 3 rounds/);
    assert.deepEqual((await Model.load(stopped, { rounds: 'all' })).warnings, []);
    const best = await Model.load(stopped, { rounds: 'best' });
    assert.deepEqual([all.rounds, best.rounds], [3, 2]);
    assert.deepEqual(best.predict(rows), all.predict(rows, { rounds: 2 }));
  });

  test('predicts as the scikit-learn class that saved the file', async () => {
    const saved = (settings) => {
      const attributes = { best_iteration: '1', scikit_learn: settings };
      return json.replace('"attributes":{}', `"attributes":${JSON.stringify(attributes)}`);
    };
    const file = saved('{"_estimator_type": "regressor", "missing": NaN}');
    const [best, all] = [await Model.load(file), await Model.load(file, { rounds: 'all' })];
    assert.deepEqual(best.predict(rows), all.predict(rows, { rounds: 2 }));
    assert.deepEqual([best.rounds, (await Model.load(all.save())).rounds], [2, 3]);
    const marked = await Model.load(saved('{"missing": 99}'));
    const withA = (a) => rows.map((row) => ({ ...row, a }));
    assert.deepEqual(marked.predict(withA(99)), best.predict(withA(null)));
    assert.notDeepEqual(best.predict(withA(99)), best.predict(withA(null)));
  });

  test('reads version 1 of our attribute', async () => {
    const model = await Model.load(readFileSync(new URL('wasmboost-1.json', fixtures)));
    assert.deepEqual(model.features, [
      { name: 'city', type: 'category', categories: ['Århus', 'Oslo'] },
      { name: 'member', type: 'boolean' },
      { name: 'joined', type: 'date' },
      { name: 'age', type: 'number' },
    ]);
    assert.deepEqual([model.labelNames, model.classes], [['answer'], ['no', 'yes']]);
    assert.deepEqual(model.classify([{ city: 'Århus' }, { city: 'Oslo' }]), ['yes', 'no']);
    assert.deepEqual([model.params, model.threshold], [{}, 0.5]);
  });

  test('saves a file of version 1 as the bytes that it had', async () => {
    const file = new Uint8Array(readFileSync(new URL('wasmboost-1.ubj', fixtures)));
    assert.deepEqual((await Model.load(file)).save(), file);
  });

  test('reads the fractions and the infinite marker of version 1', async () => {
    const text = readFileSync(new URL('wasmboost-1.json', fixtures), 'utf8')
      .replace('\\"classes\\":[\\"no\\",\\"yes\\"]', '\\"classes\\":[{\\"number\\":\\"0.1\\"},2]')
      .replace('\\"missing\\":-1.0', '\\"missing\\":1e999');
    const model = await Model.load(text);
    assert.deepEqual(model.classes, [0.1, 2]);
    assert.match(new TextDecoder().decode(model.save()), /"missing":1e999/);
  });

  test('reads version 2 of our attribute', async () => {
    const model = await Model.load(readFileSync(new URL('wasmboost-2.json', fixtures)));
    assert.deepEqual(model.params, { eta: 0.30000000000000004, monotone_constraints: { age: 1 } });
    assert.throws(() => (model.params.monotone_constraints.age = 0), TypeError);
    assert.equal(model.threshold, 0.9);
    assert.deepEqual(model.classify([{ city: 'Århus' }, { city: 'Oslo' }]), ['no', 'no']);
  });

  test('reads the derived columns, ranges and report of version 2', async () => {
    const model = await Model.load(readFileSync(new URL('wasmboost-2-prepared.ubj', fixtures)));
    const row = [{ day: '1970-02-03', shop: 'shop4', note: 'it was rather bad', x: 3 }];
    const { lower, upper } = model.interval(row);
    assertClose([...model.predict(row), ...lower, ...upper], [6.726949, 5.150568, 8.430559], 1e-6);
    assert.equal(model.report.loss, 1.2221973177512393);
  });
});

describe('predict', () => {
  test('gives one answer for every form of table, across batches', async () => {
    const model = await load('forest');
    const names = model.features.map(({ name }) => name);
    const arrays = makeRows(40_000).map(({ a, gap, real }) => [a, gap, real]);
    const expected = model.predict(arrays);
    const cells = arrays.flatMap((row) => [...row.entries()].filter(([, value]) => value !== null));
    let entries = 0;
    const tables = [
      arrays.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]]).reverse())),
      Object.fromEntries(names.map((name, at) => [name, arrays.map((row) => row[at])])),
      matrix({ values: Float32Array.from(arrays.flat(), (it) => it ?? NaN), columnCount: 3 }),
      sparseMatrix({
        indptr: [0, ...arrays.map((row) => (entries += row.filter((it) => it !== null).length))],
        indices: cells.map(([column]) => column),
        values: cells.map(([, value]) => value),
        columnCount: 3,
      }),
    ];
    for (const table of tables) assert.deepEqual(model.predict(table), expected);
    assert.deepEqual(model.predict(arrays.slice(-1)), expected.slice(-3));
    assert.deepEqual(model.explain(arrays).slice(-12), model.explain(arrays.slice(-1)));
    assert.deepEqual(model.predict([]), new Float32Array());
  });

  test("starts from a matrix's baseMargin", async () => {
    const model = await load('targets');
    const table = (baseMargin) =>
      matrix({ values: [1, 2, 3, 4, 5, 6], columnCount: 3, baseMargin });
    assert.deepEqual([...model.predict(table([1, 2, 3, 4]), { rounds: 0 })], [1, 2, 3, 4]);
    assert.throws(() => model.predict(table([1, 2])), refusal('INVALID_DATA', /baseMargin/));
    assert.throws(() => model.predict(table([1, 2, NaN, 4])), refusal('INVALID_DATA', /Row 1/));
  });

  test('sends an unknown category the way of a missing one', async () => {
    const model = await load('categories');
    const withCity = (city) => model.predict(rows.map((row) => ({ ...row, city })));
    assert.deepEqual(withCity('never seen'), withCity(null));
    assert.notDeepEqual(withCity('city 01'), withCity('city 02'));
  });

  test('refuses bad requests, and stays usable', async () => {
    const model = await load('dart');
    const expected = model.predict(rows);
    assert.throws(() => model.predict(rows, { rounds: 4 }), refusal('INVALID_OPTION', /0 to 3/));
    assert.throws(() => model.predict(rows, { output: 'x' }), refusal('INVALID_OPTION'));
    assert.throws(() => model.predict({ a: [1] }), refusal('INVALID_DATA', /größe/));
    assert.throws(() => model.predict([[1, 2]]), refusal('INVALID_DATA'));
    assert.throws(() => model.classify(rows), refusal('UNSUPPORTED', /Use predict/));
    assert.throws(() => model.probabilities(rows), refusal('UNSUPPORTED'));
    assert.deepEqual(model.predict(rows), expected);
  });
});

describe('classes', () => {
  for (const name of ['binary:logistic', 'binary:logitraw']) {
    test(`${name} gives labels and probabilities`, async () => {
      const model = await load(name, { classes: ['no', 'yes'] });
      const { no, yes } = model.probabilities(rows);
      const expected = model.predict(rows, { output: 'margin' }).map((m) => 1 / (1 + Math.exp(-m)));
      assertClose(yes, expected, 1e-6);
      assertClose(
        no,
        expected.map((it) => 1 - it),
        1e-6,
      );
      for (const threshold of [undefined, 0.3]) {
        const labels = [...yes].map((it) => (it > (threshold ?? 0.5) ? 'yes' : 'no'));
        assert.deepEqual(model.classify(rows, { threshold }), labels);
      }
    });
  }

  test('withThreshold gives a model that classifies by it, and saves it', async () => {
    const model = await load('binary:logistic', { classes: ['no', 'yes'] });
    const lenient = model.withThreshold(0.2);
    const again = await Model.load(lenient.save({ format: 'json' }));
    assert.deepEqual([model.threshold, lenient.threshold, again.threshold], [0.5, 0.2, 0.2]);
    assert.deepEqual(again.classify(rows), model.classify(rows, { threshold: 0.2 }));
    assert.notDeepEqual(again.classify(rows), model.classify(rows));
    assert.deepEqual(again.classify(rows, { threshold: 0.5 }), model.classify(rows));
    assert.throws(() => model.withThreshold(2), refusal('INVALID_OPTION', /0 to 1/));
    const many = await load('forest');
    assert.equal(many.threshold, undefined);
    assert.throws(() => many.withThreshold(0.2), refusal('INVALID_OPTION', /two classes/));
  });

  test('multi:softmax gives labels, and the probabilities behind them', async () => {
    const classes = ['x', 'y', 'z'];
    const model = await load('multi:softmax', { classes });
    assert.deepEqual(
      model.classify(rows),
      [...model.predict(rows)].map((index) => classes[index]),
    );
    const expected = (await load('multi:softprob')).predict(rows).filter((_, at) => at % 3 === 1);
    assertClose(model.probabilities(rows).y, expected, 1e-6);
    assert.throws(() => model.classify(rows, { threshold: 0.5 }), refusal('INVALID_OPTION'));
  });

  test('binary:hinge gives labels alone, and several labels probabilities alone', async () => {
    const [hinge, labels] = [await load('binary:hinge'), await load('labels')];
    assert.deepEqual(hinge.classify(rows), [...hinge.predict(rows)]);
    assert.throws(() => hinge.probabilities(rows), refusal('UNSUPPORTED'));
    assert.equal(labels.probabilities(rows)[1][0], labels.predict(rows)[1]);
    assert.throws(() => labels.classify(rows), refusal('UNSUPPORTED', /Use probabilities/));
  });
});

describe('explanations', () => {
  test('explainRow names the contributions, largest first', async () => {
    const model = await load('categories');
    const row = { ...rows[0], a: undefined };
    const { bias, margin, contributions } = model.explainRow(row);
    const shares = model.explain([row]);
    const expected = model.features
      .map(({ name }, at) => ({
        feature: name,
        value: row[name] ?? null,
        contribution: shares[at],
      }))
      .sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
    assert.deepEqual([bias, contributions], [shares.at(-1), expected]);
    assertClose([margin], model.predict([row]), 1e-5);
  });

  test('explainRow explains the class that is asked for', async () => {
    const many = await load('forest', { classes: ['x', 'y', 'z'] });
    assert.deepEqual(
      rows.map((row) => many.explainRow(row).class),
      many.classify(rows),
    );
    const margins = many.predict(rows, { output: 'margin' });
    assertClose([many.explainRow(rows[0], { class: 'z' }).margin], [margins[2]], 1e-5);
    assert.throws(() => many.explainRow(rows[0], { class: 'w' }), refusal('INVALID_OPTION'));
    const two = await load('binary:logistic', { classes: [false, true] });
    const [forTrue, forFalse] = [
      two.explainRow(rows[0]),
      two.explainRow(rows[0], { class: false }),
    ];
    assert.deepEqual([forTrue.class, forFalse.class], [true, false]);
    assert.equal(forFalse.margin, -forTrue.margin);
  });

  test('partial dependence is the mean prediction with one column replaced', async () => {
    const requests = [
      ['categories', 'a', { grid: 4 }, 4],
      ['categories', 'city', { grid: 3 }, 3],
      ['categories', 'flag', {}, 2],
      ['categories', 'city', { grid: ['city 07', null] }, 2],
      ['forest', 'größe', { grid: [-1, 1], output: 'margin' }, 2],
    ];
    for (const [name, feature, options, count] of requests) {
      const model = await load(name);
      const { values, mean } = model.partialDependence(rows, feature, options);
      assert.equal(new Set(values).size, count);
      const expected = values.flatMap((value) => {
        const table = rows.map((row) => ({ ...row, [feature]: value }));
        const scores = model.predict(table, { output: options.output });
        const ofOutput = (output) => scores.filter((_, at) => at % model.outputs === output);
        return Array.from({ length: model.outputs }, (_, it) => sum(ofOutput(it)) / rows.length);
      });
      assertClose(mean, expected, 1e-6);
    }
    const model = await load('categories');
    assert.throws(() => model.partialDependence(rows, 'cty'), refusal('INVALID_OPTION', /"city"/));
    assert.throws(() => model.partialDependence([], 'a'), refusal('INVALID_DATA'));
  });

  test('walking the plain trees gives the same leaves and margins', async () => {
    const walk = (node, row) => {
      if (node.kind === 'leaf') return node;
      const value = row[node.feature];
      const goesLeft = {
        threshold: () => Math.fround(value) < Math.fround(node.threshold),
        categories: () => !node.categories.includes(String(value)),
      }[node.kind];
      return walk(node[value === null ? node.missing : goesLeft() ? 'left' : 'right'], row);
    };
    for (const name of ['categories', 'dart', 'forest', 'pruned', 'vector classes']) {
      const model = await load(name);
      const trees = Array.from({ length: model.treeCount }, (_, index) => model.tree(index));
      assert.equal(trees.at(-1).round, model.rounds - 1);
      for (const row of rows) {
        const margins = model.predict([row], { output: 'margin', rounds: 0 });
        const leaves = trees.map(({ root, output, weight }) => {
          const { id, value } = walk(root, row);
          [value].flat().forEach((each, at) => (margins[output ?? at] += each * weight));
          return id;
        });
        assert.deepEqual(leaves, [...model.predict([row], { output: 'leaf' })]);
        assertClose(margins, model.predict([row], { output: 'margin' }), 1e-6);
      }
      assert.throws(() => model.tree(model.treeCount), refusal('INVALID_OPTION'));
    }
  });
});
