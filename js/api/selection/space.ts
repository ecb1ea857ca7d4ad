import type { Params } from '../params.js';

/** A parameter to search, and the values to try. Ladders keep the search free of `Math.exp`. */
interface Axis {
  /** The name, then its alias. */
  names: readonly [keyof Params, ...(keyof Params)[]];
  ladder: readonly number[];
  /** The values in the first trials: moderate, shallow, deep and heavily damped trees. */
  openings: readonly [number, number, number, number];
}

const AXES: readonly Axis[] = [
  { names: ['max_depth'], ladder: [1, 2, 3, 4, 5, 6, 8, 10, 12], openings: [6, 3, 10, 5] },
  { names: ['min_child_weight'], ladder: [0.1, 0.3, 1, 3, 10, 30, 100], openings: [1, 1, 3, 10] },
  { names: ['lambda', 'reg_lambda'], ladder: [0.1, 1, 3, 10, 30, 100], openings: [1, 1, 10, 30] },
  { names: ['subsample'], ladder: [0.35, 0.5, 0.65, 0.8, 1], openings: [0.8, 0.65, 1, 0.8] },
  {
    names: ['colsample_bynode'],
    ladder: [0.1, 0.2, 0.35, 0.5, 0.7, 1],
    openings: [0.7, 0.35, 0.5, 0.5],
  },
  { names: ['max_cat_threshold'], ladder: [2, 4, 8, 16, 64], openings: [16, 4, 8, 2] },
];

/** The share of later trials that start afresh rather than near a leader. */
const EXPLORING = 0.2;
/** After this many repeats in a row, nothing new is left to try. */
const MOST_REPEATS = 200;

/** A rung of each axis's ladder. */
export type Point = readonly number[];

/** Proposes parameters: a few that often work, then mostly neighbours of the best so far. */
export class SearchSpace {
  readonly #axes: readonly Axis[];
  readonly #tried = new Set<string>();
  readonly #openings: Point[];
  #state: number;

  /** Leaves alone what `fixed` sets. */
  constructor(fixed: Params, hasCategories: boolean, seed: number) {
    this.#axes = AXES.filter(
      ({ names }) =>
        names.every((name) => isUnset(fixed[name])) &&
        (hasCategories || names[0] !== 'max_cat_threshold'),
    );
    this.#openings = [0, 1, 2, 3].map((trial) =>
      this.#axes.map(({ ladder, openings }) => ladder.indexOf(openings[trial] ?? 0)),
    );
    this.#state = seed | 0;
  }

  /** A point not proposed before, if there is one. `leaders` are the best so far, best first. */
  propose(leaders: readonly Point[]): Point | undefined {
    for (let repeats = 0; repeats < MOST_REPEATS; repeats++) {
      const point = this.#openings.shift() ?? this.#draw(leaders);
      if (this.#tried.has(point.join())) continue;
      this.#tried.add(point.join());
      return point;
    }
    return undefined;
  }

  paramsAt(point: Point): Params {
    return Object.fromEntries(
      this.#axes.map(({ names, ladder }, axis) => [names[0], ladder[point[axis] ?? 0]]),
    );
  }

  #draw(leaders: readonly Point[]): Point {
    // The product of two draws favours the very best.
    const leader = leaders[Math.floor(this.#random() * this.#random() * leaders.length)];
    if (!leader || this.#random() < EXPLORING) {
      return this.#axes.map(({ ladder }) => Math.floor(this.#random() * ladder.length));
    }
    return this.#axes.map(({ ladder }, axis) => {
      const step = [-2, -1, -1, 0, 0, 0, 0, 0, 0, 1, 1, 2][Math.floor(this.#random() * 12)] ?? 0;
      return Math.min(ladder.length - 1, Math.max(0, (leader[axis] ?? 0) + step));
    });
  }

  /** A Weyl sequence through MurmurHash3's finaliser, in [0, 1). */
  #random(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}

/** Parameters pasted from scikit-learn are `null` where they are not set. */
export function isUnset(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}
