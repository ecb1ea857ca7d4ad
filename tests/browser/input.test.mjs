// What input leaves to the platform: files, addresses and streams.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { BROWSERS, openSite, packageFolder } from '../support/index.mjs';

async function readEveryWay() {
  const { csv, train } = await import('wasmboost');
  const lines = Array.from(
    { length: 50 },
    (_, row) => `${row},5 €;${['Köln', 'Nîmes'][row % 2]};${row % 7}`,
  );
  const text = `price;city;y\r\n${lines.join('\r\n')}`;
  const units = Array.from(text, (char) => char.charCodeAt(0));
  const gzip = (part) => new Blob([part]).stream().pipeThrough(new CompressionStream('gzip'));
  const members = [text.slice(0, 99), text.slice(99)].map((part) =>
    new Response(gzip(part)).blob(),
  );
  const inputs = [
    text,
    new File([text], 'rows.csv'),
    new URL(URL.createObjectURL(new Blob([text]))),
    gzip(text),
    new Blob(await Promise.all(members)),
    Uint16Array.of(0xfeff, ...units),
    Uint8Array.from(units, (unit) => (unit > 0xff ? 0x80 : unit)),
  ];
  const saved = [];
  let model;
  for (const input of inputs) {
    model = await train(csv(input), { label: 'y', rounds: 2 });
    saved.push(model.save().join());
  }
  const tables = [];
  for await (const table of csv(text)) tables.push(table);
  return { models: new Set(saved).size, features: model.features, price: tables[0].price[3] };
}

/** flights-3m.parquet is from vega-datasets, after the US Bureau of Transportation Statistics. */
async function trainOnParquet() {
  const { Dataset, train } = await import('wasmboost');
  const { parquet } = await import('wasmboost/parquet');
  const source = parquet(new URL('/vega/flights-3m.parquet', location.href));
  const data = await Dataset.from(source, { label: 'delay' });
  const model = await train(data, { rounds: 2, trainMetrics: true });
  return {
    rows: data.rows,
    types: model.features.map(({ type }) => type),
    rmse: model.history.train.rmse,
  };
}

for (const name of BROWSERS) {
  test(`${name} reads a CSV file alike in every encoding and container`, async (context) => {
    const { page, close } = await openSite(name, { isolated: true });
    context.after(close);
    const { models, features, price } = await page.evaluate(readEveryWay);
    assert.equal(models, 1);
    assert.deepEqual(features[1].categories, ['Köln', 'Nîmes']);
    assert.equal(price, 3.5);
  });
}

test('three million flights train from Parquet', async (context) => {
  const mounts = { '/vega/': join(packageFolder('vega-datasets'), 'data') };
  const { page, close } = await openSite(BROWSERS[0], { isolated: true, mounts });
  context.after(close);
  const { rows, types, rmse } = await page.evaluate(trainOnParquet);
  assert.equal(rows, 3_000_000);
  assert.deepEqual(types, ['date', 'number', 'category', 'category']);
  assert.ok(rmse[1] < rmse[0]);
});
