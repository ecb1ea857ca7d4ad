// Every entry's types, and one Model for them all.
import { type Source, train } from 'wasmboost';
import { parquet } from 'wasmboost/parquet';
import { Model } from 'wasmboost/predict';
import { xlsx } from 'wasmboost/xlsx';
import { run } from './train.js';

export const readers: ((bytes: Uint8Array) => Source)[] = [parquet, xlsx];

// @ts-expect-error The options are checked, so the declarations were found.
export const misspelt = () => train([], { lable: 'y' });

async function main(): Promise<void> {
  const outcome = await run();
  // The process must exit although no shutdown() follows this.
  const model: Model = await train({ x: [1, 2], y: [2, 4] }, { label: 'y', rounds: 1 });
  console.log(JSON.stringify({ outcome, isOneClass: model instanceof Model }));
}

void main();
