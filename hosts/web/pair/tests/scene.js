// Runs in the browser. The scene of examples/c/rollback.c: inputs come five frames late, and wrong guesses roll back.

import { bind } from "./abi.js";

const [FRAMES, LAG] = [240, 5];

const fx = (value) => BigInt(value * 2 ** 32);
const xy = (x, y) => ({ x: fx(x), y: fx(y) });
const trueInput = (frame) => ((Math.floor(frame / 7) + Math.floor(frame / 11)) % 3) - 1;

// All of the game that changes outside the world, for the timeline to save as bytes.
const STATE = "typedef struct state { tb_rng rng; uint64_t tally; tb_character walker; } state;";

class Scene {
  constructor({ call, constant, make }) {
    Object.assign(this, { call, constant, make, state: make("state") });
    this.world = this.made("size_t", call.world_new, this.define("capacity", { bodies: 16, projectiles: 16 }), 0);
    this.ground = this.spawn("STATIC", xy(0, -0.5), "RECT", { half: xy(20, 0.5) });
    this.ball = this.spawn("DYNAMIC", xy(-4, 2), "CIRCLE", { radius: fx(0.5), restitution: fx(0.5) });
    for (let level = 0; level < 6; level++) this.spawn("DYNAMIC", xy(2, 0.5 + level), "RECT", { half: xy(0.5, 0.5) });
    const arm = this.spawn("DYNAMIC", xy(0, 5), "CAPSULE", { b: xy(-2, 0), radius: fx(0.25) });
    call.world_add_joint(this.world, this.ground, arm, this.define("joint_def", { anchor: xy(0, 5) }), 0);
    call.character_new(this.spawn("KINEMATIC", xy(5, 0.5), "CIRCLE", { radius: fx(0.5) }), this.state.field("walker"));
    this.state.set({ rng: { state: 7n } });
  }

  // Calls a function whose last argument is where it puts its result.
  made(type, call, ...values) {
    const result = this.make(type);
    call(...values, result);
    return result.get();
  }

  define(name, fields) {
    const definition = this.make(`tb_${name}`);
    this.call[`${name}_init`](definition, definition.size);
    return definition.set(fields);
  }

  spawn(kind, position, geometry, fields) {
    const body = this.define("body_def", { kind: this.constant(`BODY_KIND_${kind}`), position });
    const shape = this.define("shape_def", { geometry: this.constant(`GEOMETRY_${geometry}`), ...fields });
    return this.made("tb_body_id", this.call.world_spawn, this.world, body, shape);
  }

  tick(frame, input) {
    const { call, make, world, state, ball } = this;
    const vector = (x, y) => make("tb_vec2").set(xy(x, y));
    call.body_apply_force(world, ball, vector(input * 12 + 2, 0));
    if (frame % 20 === 0) {
      const shot = this.define("projectile_def", { velocity: xy(20, 0), owner: ball });
      call.body_position(world, ball, shot.field("position"));
      call.rng_range(state.field("rng"), fx(0), fx(8), shot.field("velocity").field("y"));
      call.world_fire(world, shot, 0);
    }
    call.world_step(world);
    const [movement, hit] = [make("tb_movement"), make("tb_hit")];
    call.character_advance(state.field("walker"), world, 0, vector(input * 3 - 1, -2), movement, movement.size);

    const events = this.made("size_t", call.world_events, world, make("tb_event", 64), 64);
    const impacts = this.made("size_t", call.world_projectile_events, world, make("tb_projectile_event", 16), 16);
    const struck = call.world_cast_ray(world, vector(2, 10), vector(0, -20), 0, hit) === this.constant("OK");
    const tally = state.field("tally");
    tally.set(tally.get() + BigInt(events + impacts) + (struck ? hit.field("distance").get() : 0n));
  }
}

export async function playScene(module, header) {
  const scene = new Scene(await bind(module, header + STATE));
  const { call, world, state } = scene;
  call.check_version(scene.constant("VERSION"));
  const timeline = scene.made("size_t", call.timeline_new, world, 0, state, state.size);

  let [frame, guess, rollbacks] = [0, 0, 0];
  for (let now = 0; now < FRAMES + LAG; now++) {
    const heard = now - LAG;
    if (heard >= 0 && trueInput(heard) !== guess) {
      call.timeline_rewind(timeline, heard);
      scene.made("size_t", call.timeline_state, timeline, heard, state, state.size);
      [frame, guess, rollbacks] = [heard, trueInput(heard), rollbacks + 1];
    }
    for (; frame <= now && frame < FRAMES; frame++) {
      scene.tick(frame, guess);
      call.timeline_advance(timeline, state, state.size);
    }
    if (heard >= 0) call.timeline_confirm(timeline, heard + 1);
  }

  call.body_set_tag(world, scene.ground, state.field("tally").get());
  return { checksum: scene.made("uint64_t", call.world_checksum, world).toString(16).padStart(16, "0"), rollbacks };
}
