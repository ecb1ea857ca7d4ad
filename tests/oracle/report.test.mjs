// The everyday metrics, and a report's tables and curves, are scikit-learn's.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assess, evaluate, shutdown, train } from 'wasmboost';
import { evalPython } from '../support/index.mjs';
import { makeTable } from './table.mjs';

const REFERENCE = `
import json, sys, numpy as np
from sklearn import metrics as m
def reference(label, weight, scores, threshold):
    y, p, w = np.array(label), np.transpose(scores), {"sample_weight": weight}
    if p.shape[1] == 1:
        return {"metrics": {"r2": m.r2_score(y, p, **w), "mae": m.mean_absolute_error(y, p, **w)}}
    two = p.shape[1] == 2
    chosen = (p[:, 1] > threshold).astype(int) if two else p.argmax(1)
    each = dict(average="binary" if two else "macro", zero_division=0, **w)
    found = {"confusion": m.confusion_matrix(y, chosen, **w).tolist(), "metrics": {
        "accuracy": m.accuracy_score(y, chosen, **w),
        "balanced-accuracy": m.balanced_accuracy_score(y, chosen, **w),
        "precision": m.precision_score(y, chosen, **each),
        "recall": m.recall_score(y, chosen, **each),
        "f1": m.f1_score(y, chosen, **each),
        "brier": m.brier_score_loss(y, p, **w),
    }}
    if two:
        found["roc"] = np.transpose(m.roc_curve(y, p[:, 1], drop_intermediate=False, **w)[:2]).tolist()
    return found
print(json.dumps([reference(**case) for case in json.load(sys.stdin)]))`;

const CASES = [
  ['binary', 'binary:logistic', 0.35],
  ['binary', 'binary:logitraw', 0.5],
  ['binary', 'multi:softprob', 0.6],
  ['kind', 'multi:softmax'],
  ['value', 'reg:squarederror'],
];
const [learned, scored] = [1, 2].map((seed) => makeTable(800, seed).columns);
const features = ({ smooth, steps, gappy }) => ({ smooth, steps, gappy });
const weight = scored.steps.map((steps) => steps % 4);
const isClose = (ours, theirs) => Math.abs(ours - theirs) < 1e-6;

after(shutdown);

test('evaluate and assess agree with scikit-learn on weighted rows', async () => {
  const [cases, models] = [[], []];
  for (const [name, objective, threshold = null] of CASES) {
    const options = { label: learned[name], rounds: 8, params: { objective } };
    const trained = await train(features(learned), options);
    const model = threshold ? trained.withThreshold(threshold) : trained;
    const table = features(scored);
    const scores =
      name === 'value' ? [model.predict(table)] : Object.values(model.probabilities(table));
    models.push(model);
    cases.push({ label: scored[name], weight, scores: scores.map((it) => [...it]), threshold });
  }
  const references = await evalPython(REFERENCE, { input: cases });
  for (const [at, { metrics, confusion, roc = [] }] of references.entries()) {
    const options = { label: cases[at].label, weight, metrics: Object.keys(metrics) };
    const evaluated = await evaluate(models[at], features(scored), options);
    const report = await assess(models[at], features(scored), options);
    for (const [name, theirs] of Object.entries(metrics)) {
      assert.ok(isClose(evaluated[name], theirs), `${CASES[at]} ${name}`);
      assert.equal(report.metrics[name].value, evaluated[name]);
    }
    assert.deepEqual(report.confusion, confusion);
    assert.equal(report.roc?.length > 30, roc.length > 0);
    for (const { falsePositiveRate, truePositiveRate } of report.roc ?? []) {
      assert.ok(
        roc.some(([x, y]) => isClose(falsePositiveRate, x) && isClose(truePositiveRate, y)),
      );
    }
  }
});
