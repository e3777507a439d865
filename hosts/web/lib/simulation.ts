import { encode } from "./encode.js";
import * as engine from "./engine.js";
import type { Game } from "./game.js";
import { type Controls, type Input, PAD_BYTES } from "./input.js";
import { Link } from "./link.js";
import { type Pose, readPoses } from "./poses.js";
import { Script } from "./script.js";
import { World } from "./world.js";

export interface SimulationOptions<Setup> {
  seats?: number;
  setup?: Setup;
  /** The default is 0. */
  seed?: number;
  /** Rolls back 8 frames on every tick, and throws at the first difference or forbidden call. */
  syncTest?: boolean;
}

/** For each seat, its input, or null if it is empty. */
type Inputs<C extends Controls> = readonly (Partial<Input<C>> | null | undefined)[];

/** A match with no clock and no network, which a test or a server steps itself. */
export class Simulation<State, C extends Controls, Event, Setup> {
  /** For reading. */
  readonly world: World;
  readonly #script: Script<State, C, Event, Setup>;
  readonly #engine: engine.Simulation;
  readonly #link: Link;

  constructor(game: Game<State, C, Event, Setup>, options?: SimulationOptions<Setup>);
  /** @internal */
  constructor(game: Game<State, C, Event, Setup>, options: undefined, replay: Uint8Array);
  constructor(game: Game<State, C, Event, Setup>, options: SimulationOptions<Setup> = {}, replay?: Uint8Array) {
    const { seats = game.seats ?? 2, setup = game.setup, seed = 0, syncTest = false } = options;
    const script = new Script(game, syncTest);
    this.#engine = script.rethrowing(() =>
      replay
        ? engine.Simulation.after_replay(script, script.identity, replay)
        : new engine.Simulation(script, script.identity, seats, encode(setup, "setup"), seed, syncTest),
    );
    this.#script = script;
    this.#link = new Link(this.#engine.physics());
    this.world = new World(this.#link);
  }

  /** Plays one frame, and returns its events. `commands` are by seat. */
  tick(inputs: Inputs<C> = [], commands: Record<number, unknown> = {}): Event[] {
    const pads = new Uint8Array(inputs.length * (1 + PAD_BYTES));
    inputs.forEach((input, seat) => {
      if (input) pads.set([1, ...this.#script.layout.pack(input)], seat * (1 + PAD_BYTES));
    });
    const orders = Object.entries(commands).map(([seat, command]) => [Number(seat), command]);
    this.#link.forget();
    return this.#link.decode(this.#script.rethrowing(() => this.#engine.tick(pads, encode(orders, "commands"))));
  }

  /** A copy of the state. */
  get state(): State {
    return this.#link.decode(this.#engine.state());
  }

  /** How many frames have been played. */
  get frame(): number {
    return this.#engine.frame();
  }

  get finished(): boolean {
    return this.#engine.is_finished();
  }

  /** A hash of the state, the world and the random numbers. */
  get checksum(): string {
    return this.#engine.checksum();
  }

  /** After `checkReplay`, the frame from which the replay is checked. It is 0 only for a whole match. */
  get firstFrame(): number {
    return this.#engine.first_frame;
  }

  poses(): Pose[] {
    return readPoses(this.#engine);
  }

  /** Keeps this frame in a numbered slot, in place of any that was there. */
  save(slot = 0): void {
    this.#engine.save(slot);
  }

  restore(slot = 0): void {
    this.#engine.restore(slot);
  }
}

/** Plays a recording again, and returns the match at its end. It throws unless every recorded checksum is right. */
export function checkReplay<State, C extends Controls, Event, Setup>(
  game: Game<State, C, Event, Setup>,
  replay: Uint8Array,
): Simulation<State, C, Event, Setup> {
  return new Simulation(game, undefined, new Uint8Array(replay));
}

export interface SyncTestOptions<State, C extends Controls, Setup> extends Omit<SimulationOptions<Setup>, "syncTest"> {
  /** The default is 600. */
  frames?: number;
  /** By default every seat works all its controls at random. */
  inputs?: (frame: number, state: State) => Inputs<C>;
}

/** Plays a game under the sync test, and returns the match at its end. */
export function syncTest<State, C extends Controls, Event, Setup>(
  game: Game<State, C, Event, Setup>,
  { frames = 600, inputs, ...options }: SyncTestOptions<State, C, Setup> = {},
): Simulation<State, C, Event, Setup> {
  const simulation = new Simulation(game, { ...options, syncTest: true });
  const { layout } = new Script(game, false);
  // A linear congruential generator, so that a failure can be repeated. Points stay near the origin.
  let seed = options.seed ?? 0;
  const byte = (): number => {
    seed = Math.imul(seed, 1664525) + 1013904223;
    return seed >>> 24;
  };
  const pad = (): Input<C> =>
    layout.unpack(Uint8Array.from({ length: PAD_BYTES }, (_, at) => (at < 4 ? byte() : (byte() % 15) - 7)));
  let held: Inputs<C> = [];
  while (simulation.frame < frames && !simulation.finished) {
    if (simulation.frame % 12 === 0) held = Array.from({ length: options.seats ?? game.seats ?? 2 }, pad);
    simulation.tick(inputs ? inputs(simulation.frame, simulation.state) : held);
  }
  return simulation;
}
