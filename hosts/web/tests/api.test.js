// The installed package in Node. Expected values are from theory, or from JavaScript's own functions.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { checkReplay, defineGame, host, math, playOffline, playReplay, Simulation, Sprites, syncTest } from "tickback";
import { loadLevels } from "tickback/levels";

const at = (x, y) => ({ x, y });
const game = (start, tick = (_, { world }) => world.step(), more = {}) =>
  defineGame({ name: "test", controls: { move: "stick", fire: "button" }, start, tick, ...more });
const floor = (world) => world.spawn({ type: "static", label: "floor", position: at(0, -1), shape: { box: [200, 2] } });
const weightless = { gravity: at(0, 0) };

function near(got, wanted, tolerance) {
  const error = typeof wanted === "number" ? got - wanted : Math.hypot(got.x - wanted.x, got.y - wanted.y);
  assert.ok(Math.abs(error) <= tolerance, `${JSON.stringify(got)} is not ${JSON.stringify(wanted)}`);
}

function play(rules, frames, options) {
  const simulation = new Simulation(rules, options);
  for (let frame = 0; frame < frames; frame++) simulation.tick();
  return simulation;
}

async function until(isDone) {
  for (let waited = 0; !isDone(); waited += 10) {
    assert.ok(waited < 30_000, "it took too long");
    await setTimeout(10);
  }
}

test("a body falls, and a resting one presses with its weight", () => {
  const start = ({ world }) => ({
    floor: floor(world),
    ball: world.spawn({ label: "ball", position: at(5, 50), shape: { circle: 0.5 } }),
    box: world.spawn({ position: at(0, 0.5), shape: { box: [1, 1] }, mass: 3 }),
  });
  const simulation = play(game(start), 25);
  const { ball, box, floor: ground } = simulation.state;
  near(ball.velocity, at(0, (-10 * 25) / 60), 1e-3);
  near(box.contacts()[0].impulse, at(0, 30 / 60), 0.01);
  assert.equal(box.ground.body, ground);
  assert.deepEqual(simulation.poses()[1], {
    ...ball.position,
    id: ball.id,
    label: "ball",
    angle: 0,
    velocityX: 0,
    velocityY: ball.velocity.y,
  });
});

test("a blow off the centre turns a disc as its inertia says", () => {
  const start = ({ world }) => {
    const disc = world.spawn({ shape: { circle: 1 }, mass: 2 });
    disc.applyImpulse(at(0, 4), at(0.5, 0));
    return { disc };
  };
  const { disc } = play(game(start, undefined, weightless), 30).state;
  near(disc.position, at(0, 1), 1e-3);
  near(disc.spin, (4 * 0.5) / (0.5 * 2), 1e-3);
  near(disc.angle, 1, 1e-2);
});

test("queries, sensors and projectiles find what geometry says", () => {
  const start = ({ world }) => {
    const gun = world.spawn({ type: "static", shape: { circle: 1 } });
    world.spawn({
      type: "static",
      label: "wall",
      position: at(11, 0),
      shape: { box: [2, 9], label: "face", layers: 2 },
    });
    world.spawn({ type: "static", label: "gate", position: at(5, 20), shape: { box: [0.1, 2], sensor: true } });
    world.spawn({ label: "dart", position: at(0, 20), velocity: at(200, 0), shape: { circle: 0.1 } });
    world.fire({ position: at(0, 0), velocity: at(60, 0), owner: gun, data: 7 });
    return { gun, log: [] };
  };
  const tick = ({ log }, { world }) => {
    world.step();
    log.push(...world.events().map(({ type, a, b }) => `${type} ${a.label} ${b.label}`));
    log.push(...world.projectileHits().map(({ shape, data, point }) => `${shape} ${data} ${point.x}`));
  };
  const { state, world } = play(game(start, tick, weightless), 20);
  assert.deepEqual(state.log, ["enter gate dart", "exit gate dart", "face 7 10"]);
  const hit = world.castRay(at(0, 0), at(50, 0), { exclude: state.gun });
  assert.deepEqual([hit.body.label, hit.distance, hit.normal], ["wall", 10, at(-1, 0)]);
  assert.equal(world.castShape({ circle: 2 }, at(0, 0), at(50, 0), { mask: ~1 }).distance, 8);
  assert.equal(world.castRayAll(at(-5, 0), at(50, 0)).length, 2);
  assert.deepEqual(world.overlapShape({ box: [9, 1] }, at(5.25, 0)), [state.gun]);
  assert.deepEqual(world.overlapPoint(at(11, 0)), world.bodies("wall"));
  assert.equal(world.nearest(at(7, 0), 9).distance, 3);
  assert.deepEqual(state.gun.outlines(), [{ points: [at(0, 0)], radius: 1, label: "", sensor: false, oneWay: false }]);
});

test("a motor turns to its limit, a rope holds, and a box floats half under", () => {
  const start = ({ world }) => {
    const ground = world.spawn({
      type: "static",
      position: at(20, -5),
      shape: { box: [9, 10], fluid: { density: 2 } },
    });
    const [wheel, weight] = [0, 5].map((x) => world.spawn({ position: at(x, 0), shape: { circle: 0.5 } }));
    world.join(ground, weight, { type: "rope", from: at(5, 1), to: at(5, 0), length: 3 });
    const hinge = world.join(ground, wheel, { type: "revolute", anchor: at(0, 0), limits: [-1, 0.5] });
    hinge.set({ motor: { speed: 1, maxForce: 50 } });
    return { hinge, weight, raft: world.spawn({ position: at(20, 1), shape: { box: [3, 1] } }) };
  };
  const { hinge, weight, raft } = play(game(start), 400).state;
  near(hinge.value, 0.5, 0.01);
  near(weight.position, at(5, -2), 0.02);
  near(raft.position.y, 0, 0.03);
});

test("a character runs over a Tiled map, and stops at a wall", async () => {
  const [level] = await loadLevels("maps/hill.tmx", { pixelsPerMetre: 16 });
  const spawn = level.entities.find((entity) => entity.class === "spawn" || entity.name === "spawn");
  assert.deepEqual(spawn.position, at(2.5, -11));
  const start = ({ world }) => {
    world.spawnLevel(level);
    world.spawn({ type: "static", label: "wall", position: at(6, -10), shape: { box: [1, 20] } });
    return { hero: world.spawn({ type: "character", position: at(2.5, -10.5), shape: { circle: 0.4 } }), met: null };
  };
  const tick = (state, { world, dt }) => {
    world.step();
    state.met = state.hero.move(at(3, state.hero.velocity.y - 20 * dt)).wall?.body.label;
  };
  const { hero, met } = syncTest(game(start, tick), { frames: 90 }).state;
  near(hero.position.x, 5.5 - 0.41, 1e-3);
  assert.ok(met === "wall" && hero.ground);
  await assert.rejects(loadLevels("maps/hill.tmx", { pixelsPerMetre: 16, solid: [{ layer: "Grund" }] }), /"Ground"/);
});

test("a map's tileset is found from the map's own folder", async () => {
  const [level] = await loadLevels("maps/rooms/two tiles.tmx", { pixelsPerMetre: 8 });
  const { world } = play(
    game(({ world }) => ({ bodies: world.spawnLevel(level) })),
    0,
  );
  assert.equal(world.castRay(at(3, 5), at(3, -9)).point.y, -1);
});

test("every kind of plain data comes back as it was", () => {
  const value = () => ({
    numbers: [0, -0, 0.1, -1e300, 5e-324, 2 ** 52, -(2 ** 52) + 1, 2 ** 53 + 2, Number.NaN, Number.NEGATIVE_INFINITY],
    texts: ["", "\ufeffé😀", "x".repeat(200)],
    others: [null, undefined, true, 7n ** 40n, new Set([2, 1]), new Map([[{ a: 1 }, [2]]])],
    packed: [Uint8Array.of(1, 255), Int16Array.of(-3), Float32Array.of(0.1), Uint32Array.of(9, 8, 7).subarray(1)],
    ...JSON.parse('{ "__proto__": 1, "z": 2, "a": 3 }'),
  });
  const { state } = syncTest(game(value), { frames: 3 });
  assert.deepEqual(state, value());
  assert.deepEqual(Object.keys(state), Object.keys(value()));
});

test("inputs arrive rounded, presses are fresh once, and commands arrive once", () => {
  const controls = { go: "button", lean: "axis", move: "stick", aim: "angle", cursor: "point" };
  const tick = (state, { players }) => void Object.assign(state, { players });
  const simulation = new Simulation(game(() => ({}), tick, { controls }));
  const input = { go: true, lean: -5, move: at(3, 4), aim: -3, cursor: at(-1.51, 900) };
  simulation.tick([null, input], { 1: { say: "hi" } });
  const [empty, player] = simulation.state.players;
  assert.deepEqual(
    [empty.present, player.pressed, player.command, player.input.lean],
    [false, { go: true }, { say: "hi" }, -1],
  );
  near(player.input.move, at(0.6, 0.8), 0.08);
  near(player.input.aim, -3, 0.004);
  near(player.input.cursor, at(-1.51, 512), 0.02);
  simulation.tick([null, input]);
  assert.deepEqual(
    [simulation.state.players[1].pressed, simulation.state.players[1].command],
    [{ go: false }, undefined],
  );
  assert.throws(() => simulation.tick([{ jump: true }]), /no control "jump"/);
});

test("the mathematics agrees with JavaScript's, and random numbers fill their range", () => {
  for (const name of Object.keys(math).filter((name) => name !== "polar"))
    near(math[name](0.7, 1.9), Math[name](...[0.7, 1.9].slice(0, math[name].length)), 1e-14);
  const start = ({ random }) => ({
    rolls: Array.from({ length: 3000 }, () => random.int(-1, 1)),
    deck: random.shuffle([1, 2, 3, 4, 5, 6]),
  });
  const { rolls, deck } = new Simulation(game(start)).state;
  for (const side of [-1, 0, 1]) near(rolls.filter((roll) => roll === side).length, 1000, 100);
  assert.ok(deck.join("") !== "123456" && deck.toSorted().join("") === "123456");
});

test("the sync test names the call and its line", () => {
  const slips = {
    "Math.random differs": () => Math.random(),
    "Math.sin differs between browsers; use math.sin": () => Math.sin(1),
    "Date.now reads": () => Date.now(),
    "Date reads": () => new Date(),
    "localeCompare follows": () => "ä".localeCompare("z"),
    "performance.now reads": () => performance.now(),
  };
  for (const [message, slip] of Object.entries(slips)) {
    assert.throws(
      () =>
        syncTest(
          game(
            () => ({}),
            () => void slip(),
          ),
        ),
      new RegExp(`${message}.*api\\.test\\.js:\\d+`),
    );
  }
  assert.ok(Math.random() < 1 && Date.now() > 0 && performance.now() > 0);
});

test("the sync test names the field that depends on state kept elsewhere", () => {
  let calls = 39;
  const tick = ({ players }, { frame }) => {
    if (frame === 5) players[1].stamina = ++calls;
  };
  assert.throws(
    () => syncTest(game(() => ({ players: [{}, { stamina: 0 }] }), tick)),
    /^Error: frame 6: state\.players\[1\]\.stamina: 40 vs 41/,
  );
});

test("mistakes are exceptions that name the cause", () => {
  const refused = (start, message) => assert.throws(() => play(game(start), 1), message);
  refused(
    ({ world }) => world.spawn({ shape: { circle: 640 } }),
    /spawn: circle radius 640 is outside 0.01..=50; lengths are metres/,
  );
  refused(
    ({ world }) => world.spawn({ shape: { circle: 1, frictoin: 1 } }),
    /spawn: shape: there is no option "frictoin"/,
  );
  refused(
    ({ world }) => world.spawn({ shape: { circle: 1 }, position: at(Number.NaN, 0) }),
    /position: x: it must be a finite number/,
  );
  refused(() => ({ bag: [{ made: new Date() }] }), /state\.bag\[0\]\.made is a Date/);
  refused(() => ({ callback() {} }), /state\.callback is a function/);
  const circle = {};
  circle.next = circle;
  refused(() => circle, /state\.next\.next.* contains itself/);
  const { state } = play(
    game(({ world }) => ({ ball: world.spawn({ shape: { circle: 1 } }) })),
    1,
  );
  assert.throws(() => state.ball.remove(), /only start and tick may change the world/);
  assert.throws(() => host(game(() => ({}))), /rooms need a browser/);
});

test("a restored frame plays on to the same checksum", () => {
  const tick = (state, { world, random, frame }) => {
    state.balls.push(world.spawn({ position: at(random.range(-1, 1), 3), shape: { circle: 0.3 } }));
    if (frame % 2) state.balls.shift().remove();
    world.step();
  };
  const simulation = play(
    game(({ world }) => ({ floor: floor(world), balls: [] }), tick),
    30,
  );
  const later = () => [1, 2, 3].map(() => simulation.tick() && simulation.checksum);
  simulation.save(4);
  const first = later();
  simulation.restore(4);
  assert.deepEqual([later(), new Set(first).size], [first, 3]);
});

test("a match with wrong guesses confirms only what its replay has", async () => {
  const start = ({ world }) => ({
    pucks: [-2, 2].map((x) => world.spawn({ label: "puck", position: at(x, 0), shape: { circle: 0.5 } })),
    shots: 0,
  });
  const tick = (state, { world, players, frame, emit, finish }) => {
    for (const { seat, input } of players) state.pucks[seat].applyForce(input.move);
    if (frame % 8 === 0 && players[1].input.fire) emit({ type: "shot", count: ++state.shots });
    world.step();
    if (frame === 150) finish();
  };
  const rules = game(start, tick, weightless);
  const match = playOffline(rules, { players: 2, record: true, badLink: { roundTripMs: 300, loss: 0.05 } });
  const heard = { predicted: [], confirmed: [], cancelled: [] };
  for (const kind of Object.keys(heard)) match.on(kind, (event) => heard[kind].push(event.count));
  await until(() => {
    match.setInput({ move: at(-1, 0), fire: match.frame % 40 < 20 }, 1);
    return match.status === "finished";
  });
  const [replay, end] = [match.replay(), checkReplay(rules, match.replay())];
  assert.deepEqual([end.checksum, end.finished, end.firstFrame], [match.checksum, true, 0]);
  assert.deepEqual(
    heard.confirmed,
    Array.from({ length: end.state.shots }, (_, index) => index + 1),
  );
  assert.ok(heard.cancelled.length > 0 && heard.predicted.length === heard.confirmed.length + heard.cancelled.length);

  assert.throws(() => match.confirmed.pucks[0].position, /a body of the confirmed state has only its id and label/);
  assert.deepEqual({ ...end.terms, seed: 0 }, { seats: 2, setup: undefined, seed: 0 });
  const honest = { ...rules, start: (all) => ({ ...start(all), shots: -5 }) };
  assert.throws(() => checkReplay(honest, replay), /frame 0: game\.state\.shots: 0 vs -5/);

  const destroyed = [];
  const sprites = new Sprites(
    (pose) => pose.label,
    (sprite) => destroyed.push(sprite),
  );
  assert.equal(sprites.update(match.poses()).length, 2);
  match.leave();
  assert.deepEqual([sprites.update(match.poses()), destroyed, match.state], [[], ["puck", "puck"], null]);

  const shown = playReplay(rules, replay);
  shown.speed = 10;
  await until(() => shown.status === "finished");
  assert.equal(shown.checksum, end.checksum);
  shown.leave();
  assert.throws(
    () => checkReplay({ ...rules, tick: (state, all) => tick(state, { ...all, frame: all.frame + 1 }) }, replay),
    /not what these rules make/,
  );
  assert.throws(() => checkReplay({ ...rules, version: "2" }, replay), /another game or version/);
});

test("a simulation plays on after a rule's exception is undone, and a body may be removed twice", () => {
  const tick = ({ ball }, { players, setup }) => {
    if (players[0].input.fire) throw new Error(setup);
    ball.remove();
  };
  const simulation = new Simulation(
    game(({ world }) => ({ ball: world.spawn({ shape: { circle: 1 } }) }), tick),
    { setup: "mine" },
  );
  simulation.save();
  assert.throws(() => simulation.tick([{ fire: true }]), /^Error: mine$/);
  simulation.restore();
  simulation.tick();
  simulation.tick();
  assert.deepEqual([simulation.frame, simulation.state.ball.exists], [2, false]);
});

test("the sync test empties seats, sends commands and starts twice", () => {
  const tick = (state, { players }) => {
    state.empty += players.filter((player) => !player.present).length;
    state.said += players[0].command ?? "";
  };
  const commands = (frame) => (frame === 3 ? { 0: "hi" } : {});
  assert.deepEqual(
    syncTest(
      game(() => ({ empty: 0, said: "" }), tick),
      { frames: 120, commands },
    ).state,
    { empty: 12, said: "hi" },
  );
  let id = 0;
  assert.throws(() => syncTest(game(() => ({ id: id++ }))), /start gave another result/);
});

test("a rule's exception stops a match, and is its error", async (context) => {
  context.mock.method(console, "error", () => {});
  const mistake = new RangeError("mine");
  const match = playOffline(
    game(
      () => ({}),
      () => {
        throw mistake;
      },
    ),
  );
  await until(() => match.status === "failed");
  assert.equal(match.error, mistake);
});

/** 12 by 8 cells of 1 m. A wall runs up from the bottom between x = 0 and 1, and leaves a gap of 2 m at the top. */
function yard(world) {
  world.setGrid({ width: 12, height: 8, corner: at(-6, 0) });
  world.setCosts(at(6, 0), at(6, 5), 0);
  return world.spawnWalls({ label: "wall" });
}
const [west, east] = [at(-2.5, 2.5), at(3.5, 2.5)];

test("a unit walks round a wall and sees behind it, under the sync test", () => {
  const start = ({ world }) => ({
    walls: yard(world),
    scout: world.spawn({ position: west, shape: { circle: 0.4 }, unit: { radius: 0.4, team: 3, sight: 7 } }),
  });
  const tick = (state, { world, frame }) => {
    world.step();
    if (frame !== 2) return;
    state.seen = [west, east].map((point) => world.sight(3, point));
    state.scout.sendTo(east);
    state.scout.set({ unit: { speed: 6 } });
  };
  // The way over the wall is about 11 m, so 3 s is enough.
  const { state, world } = syncTest(game(start, tick), { frames: 180 });
  const { progress, goal, speed, team } = state.scout.unit;
  assert.deepEqual([state.seen, progress, goal, speed, team], [["now", "never"], "arrived", east, 6, 3]);
  near(state.scout.position, east, 0.4);
  const fog = world.sightMap(3);
  assert.deepEqual([fog.length, fog[2 * 12 + 3], fog[2 * 12 + 9], world.sight(0, east)], [96, 1, 2, "never"]);
  assert.deepEqual([state.walls.label, state.walls.unit], ["wall", null]);
});

test("the sync test names a unit's goal and the grid's costs", () => {
  const start = ({ world }) => {
    yard(world);
    const scout = world.spawn({ label: "scout", position: west, shape: { circle: 0.4 }, unit: { radius: 0.4 } });
    scout.set({ shape: { circle: 0.3 }, unit: { ...scout.unit, radius: 0.3 } });
    return { scout };
  };
  let calls = 0;
  const stray = (tick, message) => assert.throws(() => syncTest(game(start, tick)), message);
  stray(({ scout }) => scout.sendTo(at(++calls / 64, 1)), /the body "scout": goal\.x: /);
  stray((_, { world }) => world.setCosts(at(1, 1), at(1, 1), ++calls), /the grid's costs differ/);
});

test("only a narrow disc fits a gap, until it is built over", () => {
  const start = ({ world }) => {
    yard(world);
    const [narrow, wide] = [0.4, 1.2].map((radius) => world.smoothPath(west, east, radius));
    world.setCostsUnder(world.spawn({ type: "static", position: at(0.5, 7), shape: { box: [1, 2] } }), 0);
    return { narrow, wide, closed: world.flow(west, east, 0.4), up: world.flow(west, at(-2.5, 4.5), 0.4) };
  };
  const { state, world } = new Simulation(game(start));
  assert.ok(state.narrow[0].y > 6);
  assert.deepEqual([state.narrow.at(-1), state.wide, state.closed], [east, null, null]);
  near(state.up.direction, at(0, 1), 0.01);
  near(state.up.cost, 2, 0.01);
  assert.deepEqual(world.grid, { width: 12, height: 8, cellSize: 1, corner: at(-6, 0) });
  assert.deepEqual([world.cellAt(west), world.cellCenter(at(3, 2)), world.cellAt(at(9, 0))], [at(3, 2), west, null]);
  assert.deepEqual([world.costAt(at(0.5, 7)), world.costAt(west), world.costs().filter(Boolean).length], [0, 1, 88]);
});

test("a wrong grid or unit is refused by name, and leaves no body behind", () => {
  const start = ({ world }) => {
    const spawn = (unit) => world.spawn({ shape: { circle: 0.4 }, unit });
    assert.throws(() => world.flow(west, east, 0.4), /flow: .*no grid.* setGrid/);
    assert.throws(() => world.setGrid({ width: 2, height: 2, costs: [1, 1] }), /2 by 2 cells need 4, not 2/);
    assert.throws(() => world.setGrid({ width: 1, height: 1, costs: [256] }), /costs: .* 0 to 255, not 256/);
    assert.throws(() => world.setGrid({ width: 1e5, height: 1e5 }), /not 100000 by 100000/);
    assert.throws(() => spawn({ radius: 0.4 }), /unit: the world has no grid/);
    assert.throws(() => spawn({ radius: 0.4, team: 16 }), /unit: team: .* 0 to 15, not 16/);
    assert.throws(() => spawn({ speed: 2 }), /unit: radius: it is missing/);
    const left = world.bodies().length;
    yard(world);
    const body = spawn({ radius: 0.4 });
    body.sendTo(west);
    body.stop();
    const { progress } = body.unit;
    body.set({ unit: null });
    assert.throws(() => body.sendTo(west), /sendTo: the body is not a unit: set its `unit`/);
    return [left, progress, body.unit];
  };
  assert.deepEqual(new Simulation(game(start)).state, [0, "idle", null]);
});
