// Rapier's own deterministic build, through its JavaScript API, with its own snapshots.

import { createHash } from "node:crypto";

import RAPIER from "@dimforge/rapier2d-deterministic-compat";

/**
 * A scene and its nudges, with the fields of ../scenes/src/scene.rs.
 * @typedef {{ scene: any, nudges: { mover: number, velocity: number[] }[] }} Description
 */

const FRICTION = 0.6;
/** A motor's gain, so high that only its torque limits it, as in Tickback. */
const MOTOR_GAIN = 1e6;

await RAPIER.init();

/** @param {number[]} point */
const vector = ([x, y]) => ({ x, y });

/** @param {any} form */
function outline(form) {
  const { ColliderDesc } = RAPIER;
  switch (form.kind) {
    case "circle":
      return ColliderDesc.ball(form.radius);
    case "rect":
      return ColliderDesc.cuboid(form.half[0], form.half[1]).setTranslation(form.at[0], form.at[1]);
    case "capsule": {
      // Every capsule of these scenes is centred on its body. Rapier's stand upright until they are turned.
      const [x, y] = form.ends[1];
      return ColliderDesc.capsule(Math.hypot(x, y), form.radius).setRotation(Math.atan2(-x, y));
    }
    default:
      throw new Error(`no scene in WebAssembly has a ${form.kind}`);
  }
}

export class Rapier {
  name = "rapier";
  #world;
  #nudges;
  /** @type {number[]} Handles, which outlive a restore as the objects do not. */
  #movers;
  /** @type {Uint8Array[]} */
  #ring = [];
  #motions;

  /** @param {Description} description */
  constructor({ scene, nudges }) {
    const world = new RAPIER.World({ x: 0, y: scene.gravity });
    for (const form of scene.level) world.createCollider(outline(form).setFriction(FRICTION));
    const bodies = [];
    for (const { at, forms } of scene.movers) {
      const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(at[0], at[1]));
      for (const form of forms) world.createCollider(outline(form).setFriction(FRICTION), body);
      bodies.push(body);
    }
    for (const { kind, parent, child, at, motor } of scene.links) {
      /** @param {number} mover */
      const anchor = (mover) => vector([0, 1].map((axis) => at[axis] - scene.movers[mover].at[axis]));
      const data = RAPIER.JointData.revolute(anchor(parent), anchor(child));
      const hinge = /** @type {RAPIER.RevoluteImpulseJoint} */ (
        world.createImpulseJoint(data, bodies[parent], bodies[child], true)
      );
      hinge.setContactsEnabled(false);
      hinge.setLimits(-kind.limit, kind.limit);
      hinge.configureMotorVelocity(motor.speed, MOTOR_GAIN);
      hinge.setMotorMaxForce(motor.torque);
    }
    this.#world = world;
    this.#nudges = nudges;
    this.#movers = bodies.map((body) => body.handle);
    this.#motions = new Float32Array(6 * bodies.length);
  }

  tick() {
    this.#world.step();
  }

  /** @param {number} number */
  nudge(number) {
    const { mover, velocity } = this.#nudges[number];
    const body = this.#world.getRigidBody(this.#movers[mover]);
    const { x, y } = body.linvel();
    body.setLinvel({ x: x + velocity[0], y: y + velocity[1] }, true);
  }

  /** @param {number} slot */
  save(slot) {
    this.#ring[slot] = this.#world.takeSnapshot();
  }

  /** @param {number} slot */
  restore(slot) {
    this.#world.free();
    this.#world = RAPIER.World.restoreSnapshot(this.#ring[slot]);
  }

  /** Of poses and velocities alone, which is cheaper than of a snapshot. */
  checksum() {
    this.#movers.forEach((handle, index) => {
      const body = this.#world.getRigidBody(handle);
      const [at, velocity] = [body.translation(), body.linvel()];
      this.#motions.set([at.x, at.y, body.rotation(), velocity.x, velocity.y, body.angvel()], 6 * index);
    });
    return createHash("sha1").update(this.#motions).digest("hex");
  }

  portableBytes() {
    return this.#world.takeSnapshot().length;
  }

  positions() {
    return this.#movers.map((handle) => this.#world.getRigidBody(handle).translation()).map(({ x, y }) => [x, y]);
  }
}
