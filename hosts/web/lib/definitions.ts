// The plain objects that describe things. Lengths are metres with y up, and angles are radians, anticlockwise.

import type { Body } from "./body.js";
import type { UnitDefinition } from "./units.js";

export interface Vec {
  readonly x: number;
  readonly y: number;
}

export type Figure =
  | { circle: number }
  | { box: readonly [width: number, height: number]; cornerRadius?: number }
  | { capsule: { from: Vec; to: Vec; radius: number } }
  /** A solid outline, convex or not. */
  | { polygon: readonly Vec[] }
  /** An open or a closed run of segments, which has no inside. */
  | { chain: readonly Vec[] }
  | { loop: readonly Vec[] };

export type Shape = Figure & {
  /** Names this shape in events and hits. */
  label?: string;
  offset?: Vec;
  angle?: number;
  /** In kg/m². The default is 1. */
  density?: number;
  /** The default is 0.6. */
  friction?: number;
  /** From 0, the default, to 1 for a perfect bounce. */
  restitution?: number;
  rollingResistance?: number;
  /** Makes it a conveyor, which runs clockwise. */
  surfaceSpeed?: number;
  /** Notices bodies, and stops none. */
  sensor?: boolean;
  /** Solid only from above. */
  oneWay?: boolean;
  /** Bits. Two shapes meet if each has a layer that is in the other's mask. The default is 1. */
  layers?: number;
  /** Bits. The default is all. */
  mask?: number;
  /** Shapes of one group, from 1 to 65,535, pass through each other. */
  group?: number;
  /** Makes it water, or with no density, wind. */
  fluid?: { density?: number; drag?: number; flow?: Vec };
};

export interface BodyOptions {
  mass?: number;
  /** How quickly it slows by itself. */
  damping?: number;
  spinDamping?: number;
  gravityScale?: number;
  lockRotation?: boolean;
  /** Keeps it from passing through other dynamic bodies. No body passes through the level. */
  fast?: boolean;
}

export interface BodyDefinition extends BodyOptions {
  /** The default is `dynamic`. */
  type?: "dynamic" | "static" | "kinematic" | "character";
  /** Says what kind of thing it is, to the rules and to the renderer. */
  label?: string;
  shape: Shape | readonly Shape[];
  position?: Vec;
  angle?: number;
  velocity?: Vec;
  spin?: number;
  /** Lets the engine steer it on the world's grid, with no gravity, rotation or friction. A static one only sees. */
  unit?: UnitDefinition;
  /** For the type `character`. */
  character?: {
    maxSlope?: number;
    stepHeight?: number;
    snapDistance?: number;
    pushForce?: number;
    mass?: number;
    topDown?: boolean;
  };
}

export interface BodyChanges extends BodyOptions {
  shape?: Shape | readonly Shape[];
  /** Holds it in place, and keeps its velocity. */
  frozen?: boolean;
  /** False takes it out of play. */
  enabled?: boolean;
  /** Changes a unit and keeps its order, or with a `radius` makes it one. Null makes it a plain body. */
  unit?: Partial<UnitDefinition> | null;
}

export interface JointOptions {
  /** Of the angle, the travel or the length. */
  limits?: readonly [lower: number, upper: number] | null;
  motor?: { speed: number; maxForce: number } | null;
  /** A frequency in hertz, and a damping from 0 to 1. */
  spring?: { frequency: number; damping: number } | null;
  breakForce?: number | null;
}

/** Points are in the world, as the bodies lie when they are joined. */
export type JointDefinition = JointOptions & { collide?: boolean } & (
    | { type: "revolute" | "weld"; anchor: Vec }
    | { type: "prismatic" | "wheel"; anchor: Vec; axis: Vec }
    | { type: "distance"; from: Vec; to: Vec }
    | { type: "rope"; from: Vec; to: Vec; length: number }
    | { type: "target"; anchor: Vec; maxForce: number }
  );

export interface Filter {
  mask?: number;
  exclude?: Body;
  /** Whether it finds sensors too. */
  sensors?: boolean;
  /** False passes through one-way shapes. */
  oneWay?: boolean;
}

export interface Touch {
  body: Body;
  /** The label of that body's shape. */
  shape: string;
  point: Vec;
  /** Out of that body. */
  normal: Vec;
}

export interface Hit extends Touch {
  distance: number;
}

export interface Contact extends Touch {
  impulse: Vec;
}

export interface Movement {
  wall: Touch | null;
  ceiling: Touch | null;
  landed: boolean;
  crushed: boolean;
}

/** What happened to two shapes in the last step. In `enter` and `exit`, `a` has the sensor. */
export interface PhysicsEvent {
  type: "begin" | "end" | "hit" | "enter" | "exit" | "break";
  a: Body;
  b: Body;
  shapeA: string;
  shapeB: string;
  /** These three are for `begin` and `hit`. The normal points from `a` to `b`. */
  point: Vec;
  normal: Vec;
  speed: number;
}

/** A convex figure in its body's frame: the points, grown by the radius. One point is a circle, and two a capsule. */
export interface Outline {
  points: Vec[];
  radius: number;
  label: string;
  sensor: boolean;
  oneWay: boolean;
}

export interface ProjectileDefinition {
  position: Vec;
  velocity: Vec;
  /** Gravity applies only if it is given here. */
  acceleration?: Vec;
  turnRate?: number;
  radius?: number;
  /** In steps. The default is 600. */
  lifetime?: number;
  /** The layers that it hits, that it flies on through, and that it bounces off. */
  mask?: number;
  pierce?: number;
  bounce?: number;
  /** The body that it never hits. */
  owner?: Body;
  /** Two whole numbers of your own, below 2¹⁶ and 2³². */
  kind?: number;
  data?: number;
}

export interface Projectile {
  id: number;
  position: Vec;
  velocity: Vec;
  radius: number;
  kind: number;
  data: number;
}

export interface ProjectileHit extends Touch {
  /** The projectile's. */
  id: number;
  velocity: Vec;
  owner: Body | null;
  kind: number;
  data: number;
}

export type Field = boolean | number | string | Vec | null;

/** An object or an entity of a map. */
export interface Entity {
  id: string;
  name: string;
  class: string;
  layer: string;
  position: Vec;
  center: Vec;
  size: Vec;
  angle: number;
  points: Vec[];
  fields: Record<string, Field | Field[]>;
  /** If it has a body, an index into what `world.spawnLevel` returns. */
  body: number | null;
}

/** From `loadLevels` in `tickback/levels`. */
export interface Level {
  name: string;
  min: Vec;
  max: Vec;
  tileSize: Vec;
  worldPosition: Vec;
  entities: Entity[];
  fields: Record<string, Field | Field[]>;
  /** Changes with anything in the level. Put it in the game's `version`, so that players with another map are refused. */
  hash: string;
  /** Encoded for `world.spawnLevel`. */
  bodies: Uint8Array;
}
