// Turns the runs into Markdown: a table for each entrant, then one that compares them.
import { geometricMean, mean, median, sum } from './statistics.mjs';

/**
 * @typedef {object} Run
 * @property {string} entrant
 * @property {import('./cases.mjs').Table} table
 * @property {{ loss: number, seconds: number }} peer
 * @property {import('./measure.mjs').Result} [ours] absent if the table was refused
 */
/** @typedef {Required<Run>} Finished */
/** @typedef {Record<string, string>} Figures */

/** In a group's figure a table counts as at least this, so that no one table carries it. */
const RATIO_FLOOR = 0.5;

/** @type {Record<string, string[]>} */
const GROUPS = {
  'plain and category tables': ['plain', 'categories'],
  'date and text tables': ['dates', 'text'],
  'all tables': ['plain', 'categories', 'dates', 'text'],
};

/** @param {Run[]} runs */
export function report(runs) {
  const entrants = groupBy(runs, (run) => run.entrant);
  if (entrants.length === 0) return '';
  const details = entrants.map((own) => {
    const rows = byTable(own).map(tableFigures);
    const names = [...new Set(rows.flatMap(Object.keys))];
    const cells = rows.map((row) => names.map((name) => row[name] ?? ''));
    return markdown(own[0].entrant, names, cells);
  });
  const summaries = entrants.map(suiteFigures);
  const names = [...new Set(summaries.flatMap(Object.keys))];
  const rows = names.map((name) => [name, ...summaries.map((summary) => summary[name] ?? '')]);
  const heading = ['Figure', ...entrants.map((own) => own[0].entrant)];
  return [...details, markdown('Over the suite', heading, rows)].join('\n');
}

/**
 * @param {Run[]} runs one entrant's, on the seeds of one table
 * @returns {Figures}
 */
function tableFigures(runs) {
  const { name, kind } = runs[0].table;
  const peer = {
    Table: name,
    Kind: kind,
    "CatBoost's loss": significant(geometricMean(runs.map((run) => run.peer.loss))),
  };
  if (!runs.every(isFinished)) return { ...peer, Ours: 'refused' };
  return {
    ...peer,
    Ours: significant(geometricMean(runs.map((run) => run.ours.loss))),
    Ratio: lossRatio(runs).toFixed(3),
    "CatBoost's seconds": mean(runs.map((run) => run.peer.seconds)).toFixed(1),
    'Our seconds': mean(runs.map((run) => run.ours.seconds)).toFixed(1),
    'MB gzipped': Math.max(...runs.map(megabytes)).toFixed(2),
    'One row, ms': rowMs(runs).toFixed(3),
    ...honesty(runs),
  };
}

/**
 * @param {Run[]} all one entrant's
 * @returns {Figures}
 */
function suiteFigures(all) {
  const refused = new Set(all.filter((run) => !run.ours).map((run) => run.table.name));
  const runs = all.filter(isFinished).filter((run) => !refused.has(run.table.name));
  /** @type {Figures} */
  const figures = refused.size > 0 ? { 'Refused, and left out': [...refused].join(', ') } : {};
  const tables = byTable(runs);
  if (tables.length === 0) return figures;

  for (const [group, kinds] of Object.entries(GROUPS)) {
    const ratios = tables
      .filter(([{ table }]) => kinds.includes(table.kind))
      .map((seeds) => Math.max(lossRatio(seeds), RATIO_FLOOR));
    if (ratios.length > 0) figures[`Loss ratio, ${group}`] = geometricMean(ratios).toFixed(3);
  }
  const [worst] = tables.toSorted((a, b) => lossRatio(b) - lossRatio(a));
  const time = sum(runs.map((run) => run.ours.seconds)) / sum(runs.map((run) => run.peer.seconds));
  return {
    ...figures,
    'Loss ratio, the worst table': `${lossRatio(worst).toFixed(3)} (${worst[0].table.name})`,
    "Time over CatBoost's": time.toFixed(2),
    ...honesty(runs),
    'Median model, MB gzipped': median(runs.map(megabytes)).toFixed(2),
    'Largest model, MB gzipped': Math.max(...runs.map(megabytes)).toFixed(2),
    'One row of the slowest table, ms': Math.max(...tables.map(rowMs)).toFixed(3),
  };
}

/**
 * How well what the models said of themselves held up, where they said anything.
 * @param {Finished[]} runs
 */
function honesty(runs) {
  /** @type {Figures} */
  const figures = {};
  const ratios = runs.flatMap(({ ours }) =>
    ours.reportedLoss === undefined ? [] : ours.reportedLoss / ours.loss,
  );
  if (ratios.length > 0) figures['Reported over held-out loss'] = geometricMean(ratios).toFixed(3);
  const ranges = runs.flatMap(({ ours }) => ours.ranges ?? []);
  if (ranges.length > 0) {
    const share = sum(ranges.map(({ covered }) => covered)) / sum(ranges.map(({ rows }) => rows));
    figures['80% ranges cover'] = `${(100 * share).toFixed(1)}%`;
  }
  return figures;
}

/**
 * @param {Run} run
 * @returns {run is Finished}
 */
const isFinished = (run) => run.ours !== undefined;

/** @param {Finished[]} runs */
const lossRatio = (runs) => geometricMean(runs.map(({ ours, peer }) => ours.loss / peer.loss));

/** @param {Finished[]} runs */
const rowMs = (runs) => median(runs.map((run) => run.ours.rowMs));

/** @param {Finished} run */
const megabytes = (run) => run.ours.gzippedBytes / 1e6;

/** @param {number} value */
const significant = (value) => (value < 1000 ? value.toPrecision(4) : value.toFixed(0));

/**
 * @template {Run} T
 * @param {T[]} runs
 */
const byTable = (runs) => groupBy(runs, (run) => run.table.name);

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
  return [...new Set(items.map(keyOf))].map((key) => items.filter((item) => keyOf(item) === key));
}

/**
 * @param {string} title
 * @param {string[]} heading
 * @param {string[][]} rows
 */
function markdown(title, heading, rows) {
  const lines = [heading, heading.map((_, index) => (index === 0 ? '---' : '--:')), ...rows];
  return `### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}`;
}
