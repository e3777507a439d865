// The way from a world, a body or a joint to the engine.

import { Body } from "./body.js";
import { decode } from "./decode.js";
import { encode } from "./encode.js";
import type { Physics } from "./engine.js";
import { Joint } from "./joint.js";

/** Puts the call's name in front of the engine's message. */
export function explained<T>(call: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    // The engine shows an id as an index and a generation, which is not the number that a script knows.
    const message = error.message
      .replace(/^no body has the id .*/, "the body has been removed; check its `exists` first")
      .replace("with set_grid", "with setGrid")
      .replace("call set_unit", "set its `unit`");
    throw new Error(`${call}: ${message}`);
  }
}

export class Link {
  readonly #physics?: Physics;
  /** One object for each body or joint, so that `===` works. They are forgotten with each frame. */
  readonly #handles = new Map<string, Body | Joint>();

  /** With no physics, it is for a confirmed state, whose bodies must not show the predicted world. */
  constructor(physics?: Physics) {
    this.#physics = physics;
  }

  get physics(): Physics {
    if (this.#physics) return this.#physics;
    throw new Error(
      "a body of the confirmed state has only its id and label; draw from poses(), or copy the value into the state in tick",
    );
  }

  forget(): void {
    this.#handles.clear();
  }

  decode<T>(bytes: Uint8Array): T {
    return decode(bytes, (tag, value) => {
      const [id, label] = tag === "Body" ? (value as [number, string]) : [value as number, ""];
      const key = `${tag} ${id} ${label}`;
      if (!this.#handles.has(key) && (tag === "Body" || tag === "Joint")) {
        this.#handles.set(
          key,
          tag === "Body" ? new Body(this, Number(id), String(label)) : new Joint(this, Number(id)),
        );
      }
      return this.#handles.get(key) ?? null;
    });
  }

  ask<T>(question: string, ...values: unknown[]): T {
    return this.decode(explained(question, () => this.physics.ask(question, encode(values, "arguments"))));
  }

  change<T = null>(change: string, ...values: unknown[]): T {
    return this.decode(explained(change, () => this.physics.change(change, encode(values, "arguments"))));
  }
}
