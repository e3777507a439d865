import * as engine from "./engine.js";

/** The match's random numbers, which roll back with it. */
export interface Random {
  /** From 0 up to 1. */
  float(): number;
  /** From `low` up to `high`. */
  range(low: number, high: number): number;
  /** A whole number from `low` to `high`, both included. */
  int(low: number, high: number): number;
  pick<T>(items: readonly T[]): T;
  /** Shuffles in place, and returns the array. */
  shuffle<T>(items: T[]): T[];
}

export const random: Random = Object.freeze<Random>({
  float: () => engine.random(),
  range: (low, high) => low + (high - low) * engine.random(),
  int(low, high) {
    if (!(Number.isInteger(low) && Number.isInteger(high) && low <= high)) {
      throw new RangeError(`random.int takes two whole numbers, the lower first, and not ${low} and ${high}`);
    }
    return low + Math.floor((high - low + 1) * engine.random());
  },
  pick(items) {
    if (items.length === 0) throw new RangeError("random.pick: the array is empty");
    return items[random.int(0, items.length - 1)];
  },
  shuffle(items) {
    for (let last = items.length - 1; last > 0; last--) {
      const other = random.int(0, last);
      [items[last], items[other]] = [items[other], items[last]];
    }
    return items;
  },
});
