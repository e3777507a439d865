import type { JointOptions, Vec } from "./definitions.js";
import { STORED } from "./encode.js";
import type { Link } from "./link.js";

/** A joint between two bodies. Keep it in the state like any other value; it needs no freeing. */
export class Joint {
  readonly id: number;
  readonly #link: Link;

  /** @internal */
  constructor(link: Link, id: number) {
    this.#link = link;
    this.id = id;
  }

  /** @internal */
  [STORED](): [string, unknown] {
    return ["Joint", this.id];
  }

  /** False once it has broken, been removed or lost a body. */
  get exists(): boolean {
    return this.#link.ask("jointExists", this);
  }

  /** Its angle, travel or length. */
  get value(): number {
    return this.#link.ask("jointValue", this);
  }

  /** Null switches an option off. `target` is for a target joint. */
  set(changes: JointOptions & { target?: Vec }): void {
    this.#link.change("setJoint", this, changes);
  }

  remove(): void {
    this.#link.change("removeJoint", this);
  }
}
