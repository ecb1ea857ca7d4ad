// Threads parse, bin and train while the memory that they share grows many times over.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { configure, csv, engineInfo, train } from 'wasmboost';

const names = Array.from({ length: 20 }, (_, column) => `c${column}`);
const lines = Array.from({ length: 60_000 }, (_, row) => {
  const cells = names.map((_, column) => (row * (row + column * 7919)) % (1009 + column));
  return [...cells, `shop${row % 41}`, cells[0] + cells[1] * (row % 3)].join();
});
writeFileSync('rows.csv', [[...names, 'shop', 'y'].join(), ...lines].join('\n'));

configure({ threads: 4 });
const before = await engineInfo();
const model = await train(csv(pathToFileURL('rows.csv')), { label: 'y', rounds: 5 });
const { threads, memoryBytes } = await engineInfo();
const digest = createHash('sha256').update(model.save()).digest('hex');
console.log(JSON.stringify({ digest, threads, hasGrown: memoryBytes > before.memoryBytes }));
