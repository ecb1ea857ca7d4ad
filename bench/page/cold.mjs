// Times a new tab from importing the package to its first prediction. It imports nothing ahead.

/**
 * @param {import('../workloads.mjs').Job} job
 * @returns {Promise<import('./measure.mjs').Result>}
 */
export async function runJob({ folder, data, params, rounds, threads }) {
  /** @type {(name: string, length: number) => Promise<Float32Array>} */
  const read = async (name, length) =>
    new Float32Array(await (await fetch(`${folder}/${name}`)).arrayBuffer(), 0, length);
  const values = await read('values.f32', data.rows * data.columns);
  const label = await read('label.f32', data.rows);

  const start = performance.now();
  const { configure, matrix, shutdown, train } = await import('wasmboost');
  configure({ threads });
  const table = matrix({ values, columnCount: data.columns });
  const model = await train(table, { label, params, rounds });
  model.predict(table);
  const seconds = (performance.now() - start) / 1000;
  await shutdown();
  return { seconds };
}
