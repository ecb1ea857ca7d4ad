// The defaults in docs/parameters.md are XGBoost's. A Rust test holds the library to the same page.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { evalPython } from '../support/index.mjs';

const CONFIGURATIONS = `
import json, xgboost as xgb
data = xgb.DMatrix([[0], [1]], [0, 1], label_lower_bound=[1, 2], label_upper_bound=[1, 2])
names = "rank:ndcg survival:aft reg:tweedie reg:pseudohubererror reg:squarederror".split()
models = [xgb.train({"objective": name, "booster": "dart"}, data, 1) for name in names]
# Later settings override earlier ones, so the plain model comes last.
others = [{"booster": "gblinear", "updater": "coord_descent"}, {"tree_method": "exact"}, {}]
models += [xgb.train(params, data, 1) for params in others]
print(json.dumps([json.loads(model.save_config()) for model in models]))
`;

const OURS_ALONE = ['max_split_outputs'];

const leaves = (node) =>
  Object.entries(node).flatMap(([key, value]) =>
    typeof value === 'string' ? [[key, value]] : leaves(value),
  );

function comparable(text) {
  const number = Number({ true: 1, false: 0 }[text] ?? text);
  return Number.isNaN(number) ? text : Math.fround(number);
}

test("every documented default is XGBoost's", async () => {
  const theirs = Object.fromEntries(leaves(await evalPython(CONFIGURATIONS)));
  const page = readFileSync(new URL('../../docs/parameters.md', import.meta.url), 'utf8');
  const tables = page.split('\n\n').filter((block) => block.startsWith('| Name '));
  const rows = tables.flatMap((table) => [...table.matchAll(/^\| `(\w+)`[^|]*\| ([\w.]+) \|/gm)]);
  assert.ok(rows.length > 30);
  for (const [, name, ours] of rows.filter((row) => !OURS_ALONE.includes(row[1]))) {
    assert.equal(comparable(ours), comparable(theirs[name]), name);
  }
});
