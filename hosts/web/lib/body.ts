import type { BodyChanges, Contact, Movement, Outline, Touch, Vec } from "./definitions.js";
import { STORED } from "./encode.js";
import { Push, Quantity } from "./engine.js";
import { explained, type Link } from "./link.js";
import type { Unit } from "./units.js";

/** A handle to a body, which reads the world as it is now. Keep it in the state like any other value; it needs no freeing. */
export class Body {
  /** The same number as in its pose. */
  readonly id: number;
  readonly label: string;
  readonly #link: Link;

  /** @internal */
  constructor(link: Link, id: number, label: string) {
    this.#link = link;
    this.id = id;
    this.label = label;
  }

  /** @internal */
  [STORED](): [string, unknown] {
    return ["Body", [this.id, this.label]];
  }

  #read(name: string, quantity: Quantity): number {
    return explained(`${name} of ${this.label ? `"${this.label}"` : "a body"}`, () =>
      this.#link.physics.motion(this.id, quantity),
    );
  }

  /** Frozen, so that `body.position.x = 1` fails rather than doing nothing. */
  #vector(name: string, x: Quantity, y: Quantity): Vec {
    return Object.freeze({ x: this.#read(name, x), y: this.#read(name, y) });
  }

  #push(name: string, push: Push, x: number, y: number): void {
    explained(`${name} of ${this.label ? `"${this.label}"` : "a body"}`, () =>
      this.#link.physics.push(this.id, push, x, y),
    );
  }

  /** False once it has been removed. Only `id`, `label` and this can then be read. */
  get exists(): boolean {
    return this.#link.ask("exists", this);
  }

  /** Setting it is a teleport. */
  get position(): Vec {
    return this.#vector("position", Quantity.X, Quantity.Y);
  }

  set position({ x, y }: Vec) {
    this.#push("position", Push.Position, x, y);
  }

  get angle(): number {
    return this.#read("angle", Quantity.Angle);
  }

  set angle(radians: number) {
    this.#push("angle", Push.Angle, radians, 0);
  }

  /** For a character, what its last `move` left of the velocity that it was given. */
  get velocity(): Vec {
    return this.#vector("velocity", Quantity.VelocityX, Quantity.VelocityY);
  }

  set velocity({ x, y }: Vec) {
    this.#push("velocity", Push.Velocity, x, y);
  }

  get spin(): number {
    return this.#read("spin", Quantity.Spin);
  }

  set spin(radiansPerSecond: number) {
    this.#push("spin", Push.Spin, radiansPerSecond, 0);
  }

  get mass(): number {
    return this.#read("mass", Quantity.Mass);
  }

  /** What it stands on, or null. */
  get ground(): Touch | null {
    return this.#link.ask("ground", this);
  }

  /** How it is steered, and how far it has got, or null if it is no unit. Change it with `set`. */
  get unit(): Unit | null {
    return Object.freeze(this.#link.ask<Unit | null>("unit", this));
  }

  /** Orders a unit to a point. Those sent to the same point share a flow field, and gather round it. It is cheap to repeat. */
  sendTo(goal: Vec): void {
    this.#link.change("sendTo", this, goal);
  }

  /** Takes a unit's order away. */
  stop(): void {
    this.#link.change("stop", this);
  }

  /** Changes its velocity at once. `at` is a point in the world, and by default its centre of mass. */
  applyImpulse(impulse: Vec, at?: Vec): void {
    if (at) this.#link.change("impulseAt", this, impulse, at);
    else this.#push("applyImpulse", Push.Impulse, impulse.x, impulse.y);
  }

  /** Pushes it during the next step. */
  applyForce(force: Vec, at?: Vec): void {
    if (at) this.#link.change("forceAt", this, force, at);
    else this.#push("applyForce", Push.Force, force.x, force.y);
  }

  applyAngularImpulse(impulse: number): void {
    this.#push("applyAngularImpulse", Push.AngularImpulse, impulse, 0);
  }

  applyTorque(torque: number): void {
    this.#push("applyTorque", Push.Torque, torque, 0);
  }

  /** Moves a character at this velocity for one step, as far as the world lets it. Call it once after each step. */
  move(velocity: Vec): Movement {
    return this.#link.change("move", this, velocity);
  }

  /** Takes a kinematic body there in the next step. It keeps that velocity, so call this in every tick. */
  moveTo(position: Vec, angle?: number): void {
    this.#link.change("moveTo", this, position, angle);
  }

  /** Lets it fall through the one-way shapes that it stands on. */
  dropThrough(): void {
    this.#link.change("dropThrough", this);
  }

  set(changes: BodyChanges): void {
    this.#link.change("set", this, changes);
  }

  /** Switches collision with one other body off or on. */
  setCollision(other: Body, collides: boolean): void {
    this.#link.change("setCollision", this, other, collides);
  }

  /** Removing it again does nothing. */
  remove(): void {
    this.#link.change("remove", this);
  }

  /** What it touched in the last step. Only a pair with a dynamic body has a contact. */
  contacts(): Contact[] {
    return this.#link.ask("contacts", this);
  }

  /** The bodies that are inside its sensors. */
  visitors(): Body[] {
    return this.#link.ask("visitors", this);
  }

  /** Its shapes, for drawing. */
  outlines(): Outline[] {
    return this.#link.ask("outlines", this);
  }
}
