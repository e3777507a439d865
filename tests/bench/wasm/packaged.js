// The npm package, playing a scene as a game's rules would, behind the same methods as rapier.js.

import { pathToFileURL } from "node:url";

/** @param {number[]} point */
const vector = ([x, y]) => ({ x, y });

/** @param {any} form */
function shape(form) {
  if (form.kind === "circle") return { circle: form.radius };
  if (form.kind === "rect") return { box: [2 * form.half[0], 2 * form.half[1]], offset: vector(form.at) };
  return { capsule: { from: vector(form.ends[0]), to: vector(form.ends[1]), radius: form.radius } };
}

/** @param {import("./rapier.js").Description} description */
const game = ({ scene }) => ({
  name: "benchmark",
  seats: 1,
  gravity: { x: 0, y: scene.gravity },
  controls: {},
  /** @param {any} start */
  start({ world }) {
    for (const form of scene.level) world.spawn({ type: "static", shape: shape(form) });
    const bodies = [];
    for (const { at, forms } of scene.movers) {
      bodies.push(world.spawn({ label: "mover", position: vector(at), shape: forms.map(shape) }));
    }
    for (const { kind, parent, child, at, motor } of scene.links) {
      const [limits, drive] = [[-kind.limit, kind.limit], { speed: motor.speed, maxForce: motor.torque }];
      world.join(bodies[parent], bodies[child], { type: "revolute", anchor: vector(at), limits, motor: drive });
    }
    return {};
  },
  /**
   * @param {unknown} _
   * @param {any} tick
   */
  tick(_, { world, players: [{ command }] }) {
    if (command) {
      const body = world.bodies("mover")[command.mover];
      body.velocity = { x: body.velocity.x + command.velocity[0], y: body.velocity.y + command.velocity[1] };
    }
    world.step();
  },
});

export class Packaged {
  name = "tickback's npm package";
  #simulation;
  #nudges;
  #commands = {};

  /**
   * @param {string} path The package's index.js.
   * @param {import("./rapier.js").Description} description
   */
  static async load(path, description) {
    const { Simulation } = await import(pathToFileURL(path).href);
    return new Packaged(new Simulation(game(description)), description.nudges);
  }

  /**
   * @param {any} simulation
   * @param {unknown[]} nudges
   */
  constructor(simulation, nudges) {
    this.#simulation = simulation;
    this.#nudges = nudges;
  }

  tick() {
    this.#simulation.tick([{}], this.#commands);
    this.#commands = {};
  }

  /** @param {number} number */
  nudge(number) {
    this.#commands = { 0: this.#nudges[number] };
  }

  /** @param {number} slot */
  save(slot) {
    this.#simulation.save(slot);
  }

  /** @param {number} slot */
  restore(slot) {
    this.#simulation.restore(slot);
  }

  /** It reads every pose too, as Rapier's checksum does. */
  checksum() {
    return `${this.#simulation.checksum} ${this.#simulation.poses().length}`;
  }

  /** The package hands out no portable bytes. */
  portableBytes() {
    return null;
  }

  /** @returns {number[][]} */
  positions() {
    /** @type {{ label: string, x: number, y: number }[]} */
    const poses = this.#simulation.poses();
    return poses.filter(({ label }) => label === "mover").map(({ x, y }) => [x, y]);
  }
}
