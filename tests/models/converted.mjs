// What must hold of every model that is converted from another library.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, predict, toOnnx } from 'wasmboost';
import { runPython } from '../support/index.mjs';
import { assertClose, fromBase64, toBase64 } from './support.mjs';

const OPSETS = [1, 3, 5];

export const quiet = { onWarning() {} };

/** Tests the cases that lightgbm_cases.py or catboost_cases.py printed, and returns them by name. */
export async function testCases(library, cases) {
  const jobs = [];
  for (const [index, each] of cases.entries()) {
    const model = (each.model = await Model.load(each.files[0]));
    const prepared = Object.values(model.prepare(each.columns, quiet));
    jobs.push({
      file: toBase64(model.save()),
      onnx: toBase64(await toOnnx(model, { opset: OPSETS[index % OPSETS.length] })),
      prepared: prepared.map((column) => toBase64(column.buffer)),
    });
  }
  const results = await runPython(new URL('./run_converted.py', import.meta.url), { input: jobs });

  for (const [index, each] of cases.entries()) {
    test(`${library}: ${each.name}`, async () => {
      const { model, columns, predictions, labels } = each;
      const { xgboost, onnx, saved } = results[index];
      const margins = model.predict(columns, { ...quiet, output: 'margin' });
      assert.equal(model.origin.library, library);
      for (const file of [...each.files, model.save({ format: 'json' }), fromBase64(saved)]) {
        const loaded = await Model.load(file);
        assertClose(loaded.predict(columns, quiet), predictions, 1e-5, 'predictions');
        assert.deepEqual([loaded.origin, loaded.features], [model.origin, model.features]);
      }
      assert.deepEqual(await predict(model, columns, quiet), model.predict(columns, quiet));
      if (each.margins) assertClose(margins, each.margins, 1e-5, 'margins');
      if (labels) assert.deepEqual(model.classify(columns, quiet), labels);

      const givesMargins = model.warnings.some((it) => /XGBoost has nothing like/.test(it));
      assertClose(xgboost, givesMargins ? margins : predictions, 1e-5, "XGBoost's predictions");
      assertClose(onnx, predictions, 1e-5, "ONNX's predictions");

      const shares = model.explain(columns, quiet);
      assertClose(sumsOf(shares, model.features.length + 1), margins, 1e-4, 'sums of SHAP values');
      if (each.shap) assertClose(shares, each.shap, 1e-4, 'SHAP values');
    });
  }
  return Object.fromEntries(cases.map((each) => [each.name, each]));
}

function sumsOf(values, width) {
  const sum = (at) => values.subarray(at * width, (at + 1) * width).reduce((a, b) => a + b);
  return Array.from({ length: values.length / width }, (_, at) => sum(at));
}

/** Columns as the text of a CSV file, with booleans as pandas writes them. */
export function csvOf(columns) {
  const names = Object.keys(columns);
  const spell = (cell) => ({ true: 'True', false: 'False', null: '' })[cell] ?? cell;
  const line = (_, row) => names.map((name) => spell(columns[name][row])).join(',');
  return [names.join(','), ...columns[names[0]].map(line)].join('\n');
}
