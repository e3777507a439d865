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
    const { seats = game.seats ?? 2, setup = game.setup, seed = 0, syncTest = false, ...unknown } = options;
    for (const option of Object.keys(unknown)) throw new TypeError(`a simulation has no option "${option}"`);
    for (const [name, number] of Object.entries({ seats, seed })) {
      if (!(Number.isSafeInteger(number) && number >= 0))
        throw new RangeError(`${name} must be a whole number from 0, not ${number}`);
    }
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

  /** A copy of the state. Its bodies are handles, which go on reading the present. */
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

  /** What it began with. A replay's maker chose these, so check them before you trust its result. */
  get terms(): { seats: number; setup: Setup; seed: number } {
    const [[seats, setup], seed] = this.#link.decode<[[number, Setup], number]>(this.#engine.terms());
    return { seats, setup, seed };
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

  /** Gives its memory back now. The garbage collector does that too, but not in the middle of a loop over many. */
  dispose(): void {
    this.#link.physics.free();
    this.#engine.free();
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
  /** By default the seats work all their controls at random, and now and then one is empty. */
  inputs?: (frame: number, state: State) => Inputs<C>;
  /** By seat. By default there are none. */
  commands?: (frame: number, state: State) => Record<number, unknown>;
}

/** Plays a game under the sync test, and returns the match at its end. */
export function syncTest<State, C extends Controls, Event, Setup>(
  game: Game<State, C, Event, Setup>,
  { frames = 600, inputs, commands, ...options }: SyncTestOptions<State, C, Setup> = {},
): Simulation<State, C, Event, Setup> {
  const [simulation, again] = [true, false].map((syncTest) => new Simulation(game, { ...options, syncTest }));
  const isRepeatable = simulation.checksum === again.checksum;
  again.dispose();
  if (!isRepeatable)
    throw new Error("start gave another result the second time. Look for a variable outside the state.");
  const bots = randomInputs(game.controls, simulation.terms.seats, options.seed ?? 0);
  while (simulation.frame < frames && !simulation.finished) {
    const { frame } = simulation;
    simulation.tick(inputs ? inputs(frame, simulation.state) : bots(frame), commands?.(frame, simulation.state));
  }
  return simulation;
}

/** Each is held for 12 frames. They come from a linear congruential generator, so that a failure can be repeated. */
function randomInputs<C extends Controls>(controls: C, seats: number, seed: number): (frame: number) => Inputs<C> {
  let [bits, held]: [number, Inputs<C>] = [seed, []];
  const signed = (most: number): number => {
    bits = Math.imul(bits, 1664525) + 1013904223;
    return ((bits | 0) / 2 ** 31) * most;
  };
  const draw = {
    button: () => signed(1) > 0,
    axis: () => signed(1),
    stick: () => ({ x: signed(1), y: signed(1) }),
    angle: () => signed(Math.PI),
    point: () => ({ x: signed(20), y: signed(20) }),
  };
  const input = () =>
    Object.fromEntries(Object.entries(controls ?? {}).map(([name, kind]) => [name, draw[kind]()])) as Input<C>;
  return (frame) => {
    // Each seat in turn is empty for the last 12 of 120 frames.
    const empty = frame % 120 >= 108 ? Math.floor(frame / 120) % seats : -1;
    if (frame % 12 === 0) held = Array.from({ length: seats }, (_, seat) => (seat === empty ? null : input()));
    return held;
  };
}
