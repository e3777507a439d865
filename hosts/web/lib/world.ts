import type { Body } from "./body.js";
import type {
  BodyDefinition,
  Filter,
  Hit,
  JointDefinition,
  Level,
  PhysicsEvent,
  Projectile,
  ProjectileDefinition,
  ProjectileHit,
  Shape,
  Vec,
} from "./definitions.js";
import type { Joint } from "./joint.js";
import type { Link } from "./link.js";
import type { Cell, Flow, Grid, GridDefinition, Sight } from "./units.js";

/** The physics. Only `start` and `tick` may change it. A refused call throws. */
export class World {
  readonly #link: Link;

  /** @internal */
  constructor(link: Link) {
    this.#link = link;
  }

  get gravity(): Vec {
    return Object.freeze(this.#link.ask<Vec>("gravity"));
  }

  set gravity(gravity: Vec) {
    this.#link.change("gravity", gravity);
  }

  spawn(definition: BodyDefinition): Body {
    return this.#link.change("spawn", definition);
  }

  /** Adds a map's bodies. An object's label is its class, or else its name. Solid tiles have none. */
  spawnLevel(level: Level, offset?: Vec): Body[] {
    return this.#link.change("spawnLevel", level.bodies, offset);
  }

  join(a: Body, b: Body, definition: JointDefinition): Joint {
    return this.#link.change("join", a, b, definition);
  }

  /** Moves everything on by one tick's time. Nothing moves without it. */
  step(): void {
    this.#link.change("step");
  }

  /** The body with a pose's id, if it is still there. */
  body(id: number): Body | null {
    return this.#link.ask("body", id);
  }

  /** All bodies, or those with this label. */
  bodies(label?: string): Body[] {
    return this.#link.ask("bodies", label);
  }

  /** All that happened in the last step, or what was of this type. */
  events(type?: PhysicsEvent["type"]): PhysicsEvent[] {
    return this.#link.ask("events", type);
  }

  castRay(from: Vec, to: Vec, filter?: Filter): Hit | null {
    return this.#link.ask("castRay", from, to, filter);
  }

  /** Nearest first. */
  castRayAll(from: Vec, to: Vec, filter?: Filter): Hit[] {
    return this.#link.ask("castRayAll", from, to, filter);
  }

  castShape(shape: Shape, from: Vec, to: Vec, filter?: Filter): Hit | null {
    return this.#link.ask("castShape", shape, from, to, filter);
  }

  overlapPoint(point: Vec, filter?: Filter): Body[] {
    return this.#link.ask("overlapPoint", point, filter);
  }

  overlapShape(shape: Shape, position: Vec, filter?: Filter): Body[] {
    return this.#link.ask("overlapShape", shape, position, filter);
  }

  /** The closest shape within a range. */
  nearest(point: Vec, range: number, filter?: Filter): Hit | null {
    return this.#link.ask("nearest", point, range, filter);
  }

  /** Throws dynamic bodies away from a point, by `impulse` for each metre of width that they show. Walls give cover. */
  explode(center: Vec, blast: { radius: number; impulse: number }, filter?: Filter): void {
    this.#link.change("explode", center, blast, filter);
  }

  /** Fires a projectile, which hits shapes at any speed, pushes nothing and costs far less than a body. Returns its id. */
  fire(definition: ProjectileDefinition): number {
    return this.#link.change("fire", definition);
  }

  /** Gives a projectile a new course. */
  steer(id: number, changes: Partial<ProjectileDefinition>): void {
    this.#link.change("steer", id, changes);
  }

  cancel(id: number): void {
    this.#link.change("cancel", id);
  }

  projectiles(): Projectile[] {
    return this.#link.ask("projectiles");
  }

  /** What projectiles hit in the last step. */
  projectileHits(): ProjectileHit[] {
    return this.#link.ask("projectileHits");
  }

  /** Lays the grid on which units find their way and see. Every team forgets what it has seen. */
  setGrid(definition: GridDefinition): void {
    this.#link.change("setGrid", definition);
  }

  get grid(): Grid | null {
    return Object.freeze(this.#link.ask<Grid | null>("grid"));
  }

  /** A copy of every cell's cost, row 0 first. */
  costs(): Uint8Array {
    return this.#link.ask("costs");
  }

  /** The cost of the cell at a point, or 0 off the grid. */
  costAt(point: Vec): number {
    return this.#link.ask("costAt", point);
  }

  /** Null off the grid. */
  cellAt(point: Vec): Cell | null {
    return this.#link.ask("cellAt", point);
  }

  cellCenter(cell: Cell): Vec {
    return this.#link.ask("cellCenter", cell);
  }

  /** Gives a cost to the rectangle that has these two cells at its corners. A wall, of cost 0, blocks ways and sight. */
  setCosts(from: Cell, to: Cell, cost: number): void {
    this.#link.change("setCosts", from, to, cost);
  }

  /** Gives a cost to the cells that a body's solid shapes overlap: 0 when a building goes up, and 1 before it is removed. */
  setCostsUnder(body: Body, cost: number): void {
    this.#link.change("setCostsUnder", body, cost);
  }

  /** Adds one static body that fills the cells which are walls now, and fences the grid's edge. */
  spawnWalls(options?: { label?: string; layers?: number }): Body {
    return this.#link.change("spawnWalls", options);
  }

  /** Which way a disc should go to reach a goal, or null if it cannot. Only for `start` and `tick`. */
  flow(from: Vec, goal: Vec, radius: number): Flow | null {
    return this.#link.change("flow", from, goal, radius);
  }

  /**
   * The corners of a way for a disc, after `from` and ending at the goal or the open ground nearest to it, or null.
   * Only for `start` and `tick`.
   */
  smoothPath(from: Vec, goal: Vec, radius: number): Vec[] | null {
    return this.#link.change("smoothPath", from, goal, radius);
  }

  /** What a team knew of a point after the last step. */
  sight(team: number, point: Vec): Sight {
    return this.#link.ask("sight", team, point);
  }

  /** A team's fog, with a byte for each cell, row 0 first: 0 for never seen, 1 for seen before, and 2 for seen now. */
  sightMap(team: number): Uint8Array {
    return this.#link.ask("sightMap", team);
  }
}
