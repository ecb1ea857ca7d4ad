import { GOLDEN_RATIO, HELD_OUT_SHARE } from '../holdout';
import type { Layout, Recipe } from '../types';
import { lines, literal } from './literals';

/** The imports that a file needs, and the call that makes a source of it. */
function reader(layout: Layout): { imports: string; source: string } {
  const { format } = layout;
  const imports =
    format === 'parquet' || format === 'xlsx'
      ? `import { evaluate, train } from "wasmboost";\nimport { ${format} } from "wasmboost/${format}";`
      : `import { ${format}, evaluate, train } from "wasmboost";`;
  if (!('headerRow' in layout)) return { imports, source: `${format}(file)` };
  const { header, skipLines } = layout.options ?? {};
  const dialect = layout.options ? `, header: ${header}, skipLines: ${skipLines}` : '';
  return { imports, source: `${format}(file, { types${dialect} })` };
}

const SKIP_UNSEEN =
  '\n    if (heldOut && !model.classes.map(String).includes(String(row[label]))) continue;';

/** A Node module that trains the very model that the page did. */
export function javascript(recipe: Recipe): string {
  const { origin, plan, params, rounds, validation, hasUnseenClass } = recipe;
  const { imports, source } = reader(origin.layout);
  const value = plan.label.type === 'number' ? 'Number(row[label])' : 'row[label]';
  const columns = [plan.label, ...plan.features].map(({ name, type }) => literal([name, type]));
  const settings = Object.entries(params).map(([name, value]) => `${name}: ${literal(value)}`);
  return `import { openAsBlob, writeFileSync } from "node:fs";
${imports}

// In a page, use the File from an input element instead.
const file = await openAsBlob(${literal(origin.fileName)});

// The label, then the features.
const columns = [
${lines(columns, '  ')}
];
const [label, ...features] = columns.map(([name]) => name);
const types = Object.fromEntries(columns);

async function* readRows() {
  for await (const table of ${source}) {
    const entries = Object.entries(table);
    for (let at = 0; at < entries[0][1].length; at++) {
      yield Object.fromEntries(entries.map(([name, cells]) => [name, cells[at]]));
    }
  }
}

// Holds out the same rows as the page, and skips those without a label.
async function* side(heldOut) {
  let index = 0;
  for await (const row of readRows()) {
    const isHeldOut = (index++ * ${GOLDEN_RATIO}) % 1 < ${HELD_OUT_SHARE};
    const hasLabel = (row[label] ?? "") !== "" && !Number.isNaN(${value});
    if (isHeldOut !== heldOut || !hasLabel) continue;${hasUnseenClass ? SKIP_UNSEEN : ''}
    yield row;
  }
}

const model = await train(side(false), {
  label,
  features,
  types,
  rounds: ${rounds},${validation ? `\n  validation: ${validation},` : ''}
  params: {
${lines(settings, '    ')}
  },
});
writeFileSync("model.ubj", model.save());
console.log(JSON.stringify(await evaluate(model, side(true), { label })));
`;
}
