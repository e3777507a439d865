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
    throw error instanceof Error ? new Error(`${call}: ${error.message}`) : error;
  }
}

export class Link {
  readonly physics: Physics;
  /** One object for each body or joint, so that `===` works. They are forgotten with each frame. */
  readonly #handles = new Map<string, Body | Joint>();

  constructor(physics: Physics) {
    this.physics = physics;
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
