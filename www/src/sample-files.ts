// Makes each sample a CSV file, which then goes the way of any other. ./samples.ts credits them.
import { csvFormat, csvFormatRows, csvParseRows } from 'd3-dsv';
import { randomLcg, randomNormal } from 'd3-random';
import birdsUrl from '../node_modules/vega-datasets/data/birdstrikes.csv?url';
import lifeUrl from '../node_modules/vega-datasets/data/gapminder.json?url';
import penguinsUrl from '../node_modules/vega-datasets/data/penguins.json?url';
import type { Row } from './examples';
import type { Sample } from './samples';

const MACHINES = 1_000_000;
const MACHINES_A_TURN = 10_000;
const SENSORS = ['heat', 'vibration', 'pressure', 'load', 'wear', 'humidity', 'noise', 'dust'];

async function download(url: string): Promise<Response> {
  const response = await fetch(url).catch(() => undefined);
  if (response?.ok) return response;
  throw new Error('It could not be fetched. Check your connection and try again.');
}

async function* birds() {
  const damage = 'Effect Amount of damage';
  // csvParse compiles code, which the page's content security policy forbids.
  const [names = [], ...rows] = csvParseRows(await (await download(birdsUrl)).text());
  const known = (cells: string[]) =>
    cells.filter((_, at) => names[at] !== damage && !names[at]?.startsWith('Cost'));
  const outcome = (cells: string[]) =>
    cells[names.indexOf(damage)] === 'None' ? 'clear' : 'damage';
  yield csvFormatRows([
    ['Outcome', ...known(names)],
    ...rows.map((cells) => [outcome(cells), ...known(cells)]),
  ]);
}

async function* penguins() {
  const rows: Row[] = await (await download(penguinsUrl)).json();
  yield csvFormat(rows.map((row) => ({ ...row, Sex: row.Sex === '.' ? null : row.Sex })));
}

async function* life() {
  const rows: Row[] = await (await download(lifeUrl)).json();
  yield csvFormat(
    rows.map((row) => ({
      'Life expectancy': row.life_expect,
      Country: row.country,
      Year: row.year,
      Population: row.pop,
      'Births per woman': row.fertility,
    })),
  );
}

/** Six sensors decide a machine's risk. The others say nothing. */
async function* machines() {
  const random = randomLcg(0.5);
  const normal = randomNormal.source(random)();
  function line(): string {
    const readings = SENSORS.map(() => Math.round(100 * normal()) / 100);
    const [heat = 0, vibration = 0, pressure = 0, load = 0, wear = 0, humidity = 0] = readings;
    const risk = 1.4 * heat + vibration ** 2 + pressure * load + Math.max(wear, 0) + humidity / 2;
    return `${random() < 1 / (1 + Math.exp(3 - risk)) ? 'worn out' : 'sound'},${readings.join()}\n`;
  }
  yield `condition,${SENSORS.join()}\n`;
  for (let made = 0; made < MACHINES; made += MACHINES_A_TURN) {
    yield Array.from({ length: MACHINES_A_TURN }, line).join('');
    await new Promise((resolve) => setTimeout(resolve));
  }
}

export async function sampleFile({ id, fileName }: Sample, signal: AbortSignal): Promise<File> {
  const parts: Blob[] = [];
  for await (const text of { birds, penguins, life, machines }[id]()) {
    signal.throwIfAborted();
    parts.push(new Blob([text]));
  }
  // With a fixed date, runs on one sample share its stored copy.
  return new File(parts, fileName, { lastModified: 0 });
}
