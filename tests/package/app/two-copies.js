// Uses the ES modules and the CommonJS ones together, as a program and a library of its own might.
import { createRequire } from 'node:module';
import * as ours from 'wasmboost';

const theirs = createRequire(import.meta.url)('wasmboost');
const rows = { x: [1, 2, 3], y: [2, 4, 6] };
const data = await theirs.Dataset.from(rows, { label: 'y' });
const model = await theirs.train(data, { rounds: 1 });

const failures = await Promise.all(
  [
    ours.predict(model, rows),
    ours.train(rows, { label: 'y', model }),
    ours.train(data),
    ours.train(rows, { label: 'y', validation: data }),
    ours.Dataset.from(rows, { label: 'y', reference: data }),
  ].map((call) => call.catch(({ message }) => message)),
);
const error = await theirs.train(rows, { label: 'z' }).catch((thrown) => thrown);
const fromTheirSource = await ours.train(theirs.csv('x,y\n1,2\n2,4'), { label: 'y', rounds: 1 });

console.log(
  JSON.stringify({
    failures,
    isOurError: [error, new Error('other')].map((each) => each instanceof ours.WasmboostError),
    rounds: [fromTheirSource.rounds, (await ours.Model.load(model.save())).rounds],
  }),
);
