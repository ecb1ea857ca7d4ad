import type { Model } from 'wasmboost';
import type { Reading } from '../recipe';
import { pathOf, readingFlags } from './command';
import { literal } from './literals';

export interface Scored {
  modelName: string;
  fileName: string;
  reading: Reading;
}

/** The lines that turn XGBoost's numbers into the page's answer. */
function answer(model: Model, threshold = model.threshold): string {
  const { classes, positiveClass, objective, outputs } = model;
  const names = `classes = np.array(${literal(classes.map(String))})`;
  const headings = 'headings = [f"probability_{name}" for name in classes]';
  if (threshold !== undefined) {
    const isSecond = positiveClass === classes[1];
    return `${names}
${headings}
result = pd.DataFrame(np.column_stack([1 - scores, scores]), columns=headings)
is_positive = ${isSecond ? 'scores' : '1 - scores'} > np.float32(${threshold})
result.insert(0, "prediction", np.where(is_positive, ${isSecond ? 'classes[1], classes[0]' : 'classes[0], classes[1]'}))`;
  }
  if (objective === 'multi:softprob') {
    return `${names}
${headings}
result = pd.DataFrame(scores, columns=headings)
result.insert(0, "prediction", classes[scores.argmax(axis=1)])`;
  }
  if (objective === 'multi:softmax') {
    return `${names}\nresult = pd.DataFrame({"prediction": classes[scores.astype(int)]})`;
  }
  if (outputs === 1) return 'result = pd.DataFrame({"prediction": scores})';
  const values = objective === 'reg:quantileerror' ? 'np.sort(scores)' : 'scores';
  return `result = pd.DataFrame(${values}).add_prefix("prediction_")`;
}

/**
 * Scores a file with the downloaded model in XGBoost itself. It does not use npx, which on Windows
 * would pass the file's name through a shell.
 */
export function python(model: Model, { modelName, fileName, reading }: Scored, threshold?: number) {
  const flags = [...readingFlags(reading), '--out=prepared.csv'];
  const hasVectorLeaves = model.treeCount > 0 && model.tree(0).output === null;
  const xgboost = hasVectorLeaves ? '"xgboost>=3.2"' : 'xgboost';
  return `# pip install ${xgboost} pandas, and npm install wasmboost, which reads the cells as the page does.
import subprocess

import numpy as np
import pandas as pd
import xgboost as xgb

model_file = ${literal(modelName)}
data_file = ${literal(pathOf(fileName))}

prepare = ["node", "node_modules/wasmboost/dist/cli.js", "prepare", model_file, data_file]
subprocess.run(prepare + ${literal(flags)}, check=True)
columns = pd.read_csv("prepared.csv", dtype="float32", skip_blank_lines=False).to_numpy()

# Any columns after the features hold the margins that the trees start from.
booster = xgb.Booster(model_file=model_file)
features, margins = np.hsplit(columns, [booster.num_features()])
scores = booster.inplace_predict(
    features.copy(), base_margin=margins.copy() if margins.size else None, validate_features=False
)

${answer(model, threshold)}
result.to_csv("predictions.csv", index=False)
`;
}
