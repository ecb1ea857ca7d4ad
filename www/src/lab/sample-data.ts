// The rows of the samples. ../samples.ts credits them.
import { randomLcg, randomNormal } from 'd3-random';
import { csv } from 'wasmboost';
import type { Columns } from 'wasmboost';
import birdsUrl from '../../node_modules/vega-datasets/data/birdstrikes.csv?url';
import lifeUrl from '../../node_modules/vega-datasets/data/gapminder.json?url';
import penguinsUrl from '../../node_modules/vega-datasets/data/penguins.json?url';
import type { Sample } from '../samples';
import type { Row, SampleId, TextLayout } from '../types';
import { Refusal } from './failure';
import { cellsOf, fromRows } from './tables';
import type { Input, ReadOptions } from './tables';

const MACHINES = 1_000_000;
const MACHINES_PER_BATCH = 20_000;
const NAMED_SENSORS = ['heat', 'vibration', 'pressure', 'load', 'wear', 'humidity'];
const SENSORS = [...NAMED_SENSORS, ...Array.from({ length: 14 }, (_, at) => `sensor_${at + 1}`)];

async function download(url: string): Promise<Response> {
  const response = await fetch(url).catch(() => undefined);
  if (response?.ok) return response;
  throw new Refusal('The sample could not be fetched.\nCheck your connection and try again.');
}

async function* birds() {
  const damage = 'Effect Amount of damage';
  for await (const table of csv(await download(birdsUrl))) {
    const known = Object.entries(table).filter(([name]) => name !== damage && !/^Cost/.test(name));
    const Outcome = Array.from(cellsOf(table, damage), (it) =>
      it === 'None' ? 'clear' : 'damage',
    );
    yield { Outcome, ...Object.fromEntries(known) };
  }
}

async function* penguins() {
  const rows: Row[] = await (await download(penguinsUrl)).json();
  yield fromRows(rows.map((row) => ({ ...row, Sex: row.Sex === '.' ? null : row.Sex })));
}

async function* life() {
  const rows: Row[] = await (await download(lifeUrl)).json();
  yield fromRows(
    rows.map((row) => ({
      'Life expectancy': row.life_expect,
      Country: row.country,
      Year: row.year,
      Population: row.pop,
      'Births per woman': row.fertility,
    })),
  );
}

/** Six sensors decide a machine's risk. The others are noise. */
async function* sensors({ onFraction }: ReadOptions = {}) {
  const random = randomLcg(0.5);
  const normal = randomNormal.source(random)();
  for (let made = 0; made < MACHINES; made += MACHINES_PER_BATCH) {
    const columns = SENSORS.map(() => new Float64Array(MACHINES_PER_BATCH));
    for (const column of columns) {
      for (let row = 0; row < column.length; row++) column[row] = Math.round(100 * normal()) / 100;
    }
    const condition = Array.from({ length: MACHINES_PER_BATCH }, (_, row) => {
      const [heat = 0, vibration = 0, pressure = 0, load = 0, wear = 0, humidity = 0] =
        NAMED_SENSORS.map((_, sensor) => columns[sensor]?.[row]);
      const risk = 1.4 * heat + vibration ** 2 + pressure * load + Math.max(wear, 0) + humidity / 2;
      return random() < 1 / (1 + Math.exp(3 - risk)) ? 'worn out' : 'sound';
    });
    onFraction?.((made + MACHINES_PER_BATCH) / MACHINES);
    yield { condition, ...Object.fromEntries(columns.map((column, at) => [SENSORS[at], column])) };
  }
}

const TABLES: Record<SampleId, (options?: ReadOptions) => AsyncIterable<Columns>> = {
  birds,
  penguins,
  life,
  sensors,
};

const PLAIN_CSV: TextLayout = {
  format: 'csv',
  delimiter: ',',
  encoding: 'utf-8',
  decimal: '.',
  isDayFirst: false,
  headerRow: 0,
};

export function openSample({ id, fileName }: Sample): Input {
  return { fileName, layout: PLAIN_CSV, sample: id, tables: TABLES[id] };
}
