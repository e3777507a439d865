// The plain objects that describe a grid, the ways across it, units and their sight.

import type { Vec } from "./definitions.js";

/** A square of the grid: a column and a row, from 0. Row 0 is the lowest. */
export interface Cell {
  readonly x: number;
  readonly y: number;
}

export interface Grid {
  /** In cells. */
  readonly width: number;
  readonly height: number;
  /** The default is 1 m. */
  readonly cellSize: number;
  /** The lower left corner. The default is the origin. */
  readonly corner: Vec;
}

export interface GridDefinition extends Pick<Grid, "width" | "height">, Partial<Pick<Grid, "cellSize" | "corner">> {
  /** One for each cell, row 0 first: 0 is a wall, 1 is open ground and the default, and units avoid more, up to 255. */
  costs?: Uint8Array | readonly number[];
}

export interface Flow {
  /** Of length 1, or zero at the goal. */
  direction: Vec;
  /** What is left to pay, in cells of open ground. */
  cost: number;
}

export interface UnitDefinition {
  /** The room that it needs, which is usually its circle's radius. */
  radius: number;
  /** Its top speed. The default is 3 m/s. */
  speed?: number;
  /** The default is 24 m/s². */
  acceleration?: number;
  /** Whom it sees for, from 0, the default, to 15. */
  team?: number;
  /** How far it sees, up to 63 cells. The default is 0. */
  sight?: number;
}

export interface Unit extends Readonly<Required<UnitDefinition>> {
  /** `blocked` means that it has given up: there is no way, or others stand on its goal. */
  readonly progress: "idle" | "moving" | "arrived" | "blocked";
  /** Where it was last sent. */
  readonly goal: Vec;
}

export type Sight = "never" | "before" | "now";
