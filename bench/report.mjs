// Turns measurements into Markdown tables.

/** @typedef {import('./page/measure.mjs').Result} Result */
/** @typedef {{ name: string, rows: number, runs: Result[] }} Entrant */
/** @typedef {{ workload: import('./workloads.mjs').Workload, threads: number, entrants: Entrant[] }} Contest */
/** @typedef {Record<string, string | number | undefined>} Row */

const MIB = 2 ** 20;

/**
 * The run of median time, whose other figures then belong together. Of two, the slower.
 * @param {Entrant} entrant
 */
function median({ runs }) {
  return runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1];
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1e-3) return `${(seconds * 1e6).toFixed(1)} µs`;
  return seconds < 1 ? `${(seconds * 1e3).toFixed(1)} ms` : `${seconds.toFixed(2)} s`;
}

/** @param {number | undefined} bytes */
const mebibytes = (bytes) => (bytes === undefined ? undefined : (bytes / MIB).toFixed(0));

/** @param {number | undefined} share */
const percent = (share) => (share === undefined ? undefined : `${(share * 100).toFixed(1)}%`);

/**
 * @param {number} value
 * @param {number | undefined} limit
 * @param {string} [shown]
 */
function verdict(value, limit, shown = String(limit)) {
  return limit === undefined ? undefined : `${shown}, ${value <= limit ? 'met' : '**missed**'}`;
}

/**
 * @param {string} title
 * @param {Row[]} rows
 */
function table(title, rows) {
  if (rows.length === 0) return '';
  const names = [...new Set(rows.flatMap(Object.keys))];
  const columns = names.filter((name) => rows.some((row) => row[name] !== undefined));
  const lines = [
    columns,
    columns.map((_, index) => (index === 0 ? '---' : '--:')),
    ...rows.map((row) => columns.map((name) => row[name] ?? '')),
  ];
  return `### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}\n`;
}

/** @param {Contest} contest */
const heading = ({ workload, threads }) => ({ Workload: workload.name, Threads: threads });

/**
 * @param {Contest} contest
 * @param {(result: Result) => string | number | undefined} cell
 * @returns {Row}
 */
function byEntrant(contest, cell) {
  const cells = contest.entrants.map((entrant) => [entrant.name, cell(median(entrant))]);
  return { ...heading(contest), ...Object.fromEntries(cells) };
}

/** @param {Contest[]} contests */
function times(contests) {
  const blank = Object.fromEntries(
    contests.flatMap(({ entrants }) => entrants.map(({ name }) => [name, undefined])),
  );
  return contests.map((contest) => {
    const { workload, entrants } = contest;
    const [ours, ...others] = entrants.map((entrant) => median(entrant).seconds);
    const ratio = others.length > 0 ? ours / Math.min(...others) : undefined;
    const onOne = contests.find((other) => other.workload === workload && other.threads === 1);
    const all = entrants[0].runs.map(({ seconds }) => seconds);
    return {
      ...heading(contest),
      ...blank,
      ...byEntrant(contest, ({ seconds }) => duration(seconds)),
      Ratio: ratio?.toFixed(2),
      Goal: workload.limitSeconds
        ? verdict(ours, workload.limitSeconds, duration(workload.limitSeconds))
        : ratio && verdict(ratio, workload.limit),
      'Speed-up':
        onOne && onOne !== contest
          ? (median(onOne.entrants[0]).seconds / ours).toFixed(2)
          : undefined,
      Spread: all.length > 1 ? percent((Math.max(...all) - Math.min(...all)) / ours) : undefined,
    };
  });
}

/**
 * @param {Contest} contest
 * @returns {Row[]}
 */
function stages(contest) {
  const { timings } = median(contest.entrants[0]);
  if (!timings) return [];
  const { parallel, ...byStage } = timings;
  const total = Object.values(byStage).reduce((sum, ms) => sum + ms);
  const cells = Object.entries(byStage).map(([name, ms]) => [
    name,
    ms < 0.5 ? undefined : ms.toFixed(0),
  ]);
  return [
    {
      ...heading(contest),
      ...Object.fromEntries(cells),
      'Not parallel': percent(1 - parallel / total),
    },
  ];
}

/**
 * @param {Contest} contest
 * @returns {Row[]}
 */
function resources(contest) {
  return contest.entrants.flatMap(({ name, rows, runs }, index) => {
    if (runs[0].memoryBytes === undefined) return [];
    const peak = Math.max(...runs.map(({ memoryBytes = 0 }) => memoryBytes));
    const limits = { dense: 128 * MIB, 'stream-50m': (256 + 96) * MIB + 24 * rows };
    const limit = new Map(Object.entries(limits)).get(contest.workload.name);
    const block = Math.max(...runs.map(({ longestBlockMs = 0 }) => longestBlockMs));
    return {
      ...heading(contest),
      ...(index > 0 && { Workload: `${contest.workload.name}: ${name}` }),
      'Peak wasm memory, MiB': mebibytes(peak),
      Goal: verdict(peak, limit, mebibytes(limit)),
      'Longest block of the caller, ms': block.toFixed(0),
    };
  });
}

/**
 * @param {Contest} contest
 * @returns {Row[]}
 */
function paging(contest) {
  const [paged, resident] = contest.entrants.map(median);
  if (paged.passesPerRound === undefined) return [];
  const { readSeconds } = paged;
  const row = {
    ...heading(contest),
    Resident: percent(paged.residentShare),
    'Passes a round': paged.passesPerRound.toFixed(1),
    'Read, MiB': mebibytes(paged.bytesRead),
    Paged: duration(paged.seconds),
    'In memory': duration(resident.seconds),
    'Bare reads': readSeconds && duration(readSeconds),
  };
  return [row];
}

/** @param {Contest[]} contests */
export function report(contests) {
  /** @param {Contest} contest */
  const check = (contest) =>
    byEntrant(
      contest,
      ({ loss, meanOutput, rows }) => loss?.toFixed(4) ?? meanOutput?.toFixed(6) ?? rows,
    );
  return [
    table('Median time; the ratio is ours over the fastest other', times(contests)),
    table('Held-out log loss (prediction: mean absolute output; CSV: rows)', contests.map(check)),
    table('Our time by stage, ms', contests.flatMap(stages)),
    table('Memory and responsiveness, worst run', contests.flatMap(resources)),
    table('Paging', contests.flatMap(paging)),
  ].join('');
}
