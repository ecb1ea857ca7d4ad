import { trainingOptions } from '../recipe';
import type { Recipe } from '../recipe';
import { literal, members } from './literals';

/** Trains the page's model again, byte for byte. */
export function javascript(recipe: Recipe, threshold?: number): string {
  const { fileName, reader, reading } = recipe;
  const imports =
    reader === 'xlsx' || reader === 'parquet'
      ? `import { autoTrain } from "wasmboost";\nimport { ${reader} } from "wasmboost/${reader}";`
      : `import { autoTrain, ${reader} } from "wasmboost";`;
  const readerOptions = Object.keys(reading).length > 0 ? `, ${literal(reading)}` : '';
  const options = members(trainingOptions(recipe)).map((member) => `  ${member},`);
  const final = threshold === undefined ? 'model' : `model.withThreshold(${threshold})`;
  return `// npm install wasmboost, save this as train.mjs beside the data, then: node train.mjs
import { openAsBlob, writeFileSync } from "node:fs";
${imports}

const file = await openAsBlob(${literal(fileName)});
const model = await autoTrain(${reader}(file${readerOptions}), {
${options.join('\n')}
});

writeFileSync("model.ubj", ${final}.save());
console.log(model.report.metrics, model.report.findings);
`;
}
