// A game as the engine calls it. `Script` in engine/src/state.rs is the other side.

import { encode } from "./encode.js";
import * as engine from "./engine.js";
import type { Game, Player } from "./game.js";
import { guarded } from "./guard.js";
import { type Controls, Layout, PAD_BYTES } from "./input.js";
import { Link } from "./link.js";
import { random } from "./random.js";
import { World } from "./world.js";

const link = new Link(new engine.Physics());
const world = new World(link);

function emit(event: unknown, key?: string | number): void {
  const type = typeof event === "string" ? event : (event as { type?: unknown } | null)?.type;
  engine.emit(`${String(type)} ${key}`, encode(event, "event"));
}

export class Script<State, C extends Controls, Event, Setup> {
  readonly layout: Layout<C>;
  /** What every machine must share. */
  readonly identity: Uint8Array;
  readonly #game: Game<State, C, Event, Setup>;
  readonly #isGuarded: boolean;
  /** The engine starts every copy of a match before it ticks one. */
  #setup: Uint8Array = new Uint8Array();
  /** No exception may pass through the engine, so it waits here. */
  #thrown?: { error: unknown };

  constructor(game: Game<State, C, Event, Setup>, isGuarded: boolean) {
    const { name, version = "", controls = {} as C, tickRate = 60, gravity = { x: 0, y: -10 } } = game;
    this.layout = new Layout(controls);
    this.identity = encode({ name, version: String(version), controls, tickRate, gravity }, "game");
    this.#game = game;
    this.#isGuarded = isGuarded;
  }

  /** What a rule threw, or else the engine's own error. */
  cause(engineError: unknown): unknown {
    const thrown = this.#thrown;
    this.#thrown = undefined;
    return thrown ? thrown.error : engineError;
  }

  /** Calls the engine, and throws what a rule threw meanwhile. */
  rethrowing<T>(call: () => T): T {
    try {
      return call();
    } catch (error) {
      throw this.cause(error);
    }
  }

  #run(rule: () => unknown): Uint8Array | undefined {
    try {
      return encode(this.#isGuarded ? guarded(rule) : rule(), "state");
    } catch (error) {
      this.#thrown ??= { error };
      return undefined;
    } finally {
      link.forget();
    }
  }

  // The arguments below lie in the engine's memory, which moves when it grows. So they are read before any rule runs.

  start(seats: number, setup: Uint8Array): Uint8Array | undefined {
    return this.#run(() => {
      this.#setup = setup.slice();
      const state = this.#game.start({ world, random, seats, setup: link.decode(setup) });
      if (state instanceof Promise)
        throw new TypeError("start must not be async; load what it needs before defineGame");
      if (typeof state !== "object" || state === null) throw new TypeError("start must return the state, as an object");
      return state;
    });
  }

  tick(frame: number, bytes: Uint8Array, pads: Uint8Array, commands: Uint8Array): Uint8Array | undefined {
    return this.#run(() => {
      const players: Player<C>[] = [];
      for (let at = 0; at < pads.length; at += 1 + 2 * PAD_BYTES) {
        const [pad, last] = [pads.subarray(at + 1), pads.subarray(at + 1 + PAD_BYTES)];
        const [input, pressed] = [this.layout.unpack(pad), this.layout.pressed(pad, last)];
        players.push({ seat: players.length, present: pads[at] === 1, input, pressed });
      }
      for (const [seat, command] of link.decode<[number, unknown][]>(commands)) players[seat].command = command;
      const [state, dt] = [link.decode<State>(bytes), 1 / (this.#game.tickRate ?? 60)];
      const setup = this.#setup;
      const result: unknown = this.#game.tick(state, {
        world,
        random,
        players,
        frame,
        dt,
        emit,
        finish: engine.finish,
        get setup() {
          return link.decode<Setup>(setup);
        },
      });
      if (result instanceof Promise) throw new TypeError("tick must not be async, since a rollback cannot wait for it");
      if (result !== undefined && typeof result === "object" && result !== state) {
        throw new TypeError("tick must change the state that it is given, and not return another");
      }
      return state;
    });
  }
}
