import type { Vec } from "./definitions.js";
import { type Controls, type Input, Layout, type Pressed } from "./input.js";
import type { Random } from "./random.js";
import type { World } from "./world.js";

/** One seat in one tick. */
export interface Player<C extends Controls> {
  /** From 0. It is the same on every machine. */
  seat: number;
  /** Whether anybody sits there. An empty seat presses nothing. */
  present: boolean;
  input: Input<C>;
  /** The buttons that are held now, and were not in the last tick. */
  pressed: Pressed<C>;
  /** What the player gave `sendCommand`, in the one tick in which it arrives. It is from another machine, so check it. */
  command?: unknown;
}

export interface Start<Setup = unknown> {
  world: World;
  random: Random;
  /** How many players the match has room for. */
  seats: number;
  /** The host's `setup`. */
  setup: Setup;
}

export interface Tick<C extends Controls = Controls, Event = unknown, Setup = unknown> {
  world: World;
  random: Random;
  /** A copy of the host's `setup`. */
  readonly setup: Setup;
  /** One for each seat. */
  players: Player<C>[];
  /** The first is 0. */
  frame: number;
  /** The seconds in a tick. */
  dt: number;
  /**
   * Tells the page that something happened. After a rollback, an event with the same key within three frames is the same
   * event. The key is by default the event's `type`.
   */
  emit(event: Event, key?: string | number): void;
  /** Ends the match after this tick. */
  finish(): void;
}

/** The rules. They may depend only on their arguments and on constants. */
export interface Game<State = unknown, C extends Controls = Controls, Event = unknown, Setup = unknown> {
  /** Players meet only if the name and the version are the same. */
  name: string;
  /** Change it whenever the rules change. */
  version?: string;
  /** The default is 2. */
  seats?: number;
  /** The default is 60. */
  tickRate?: number;
  /** The default is `{ x: 0, y: -10 }`. */
  gravity?: Vec;
  controls: C;
  /** Only for their types, as in `events: {} as MyEvent`. */
  events?: Event;
  /** The setup of a match whose host gives none. */
  setup?: Setup;
  /** Builds the first frame, and returns the state: plain data, bodies and joints. */
  start(start: Start<Setup>): State;
  /** Plays one frame, by changing the state and the world. A rollback runs it again. */
  tick(state: State, tick: Tick<C, Event, Setup>): void;
}

/** The types of a game's parts, as in `StateOf<typeof game>`. */
export type StateOf<G> = G extends { start(start: never): infer State } ? State : never;
export type TickOf<G> = G extends { tick(state: never, tick: infer Tick): void } ? Tick : never;

/** Checks a game, and lets TypeScript work out its types. For that, write `start` above `tick`. */
export function defineGame<State extends object, const C extends Controls, Event = unknown, Setup = undefined>(
  game: Game<State, C, Event, Setup>,
): Game<State, C, Event, Setup> {
  if (typeof game.name !== "string" || typeof game.start !== "function" || typeof game.tick !== "function") {
    throw new TypeError("a game needs a name, a start function and a tick function");
  }
  new Layout(game.controls ?? {});
  return game;
}
