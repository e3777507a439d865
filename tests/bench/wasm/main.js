// Times Tickback and Rapier as WebAssembly. Start it with ./run. Exits with 1 if an engine loses a scene.

import { parseArgs } from "node:util";

import { Match, percentile } from "./measure.js";
import { Packaged } from "./packaged.js";
import { Rapier } from "./rapier.js";
import { Tickback } from "./tickback.js";

const SCENES = ["pyramid", "pile", "ragdolls"];
const MOST_REPEATS = 900;
/** Enough for the longest warm-up and the most repeats. */
const FRAMES = 2400;
/** How far the mean height of an engine's bodies may be from the other's, in metres. */
const HEIGHT_TOLERANCE = 0.15;

/** @returns {{ module: string, packaged: string, scenes: string[], repeats: number, json: boolean }} */
function readArguments() {
  try {
    const { values } = parseArgs({
      options: {
        module: { type: "string", default: "" },
        package: { type: "string", default: "" },
        scene: { type: "string", multiple: true, default: SCENES },
        repeats: { type: "string", default: "200" },
        json: { type: "boolean", default: false },
      },
    });
    const [scenes, repeats] = [values.scene.map((name) => name.toLowerCase()), Number(values.repeats)];
    const unknown = scenes.find((name) => !SCENES.includes(name));
    if (unknown !== undefined) throw new Error(`there is no scene called '${unknown}'`);
    if (!(Number.isInteger(repeats) && repeats >= 9 && repeats <= MOST_REPEATS)) {
      throw new Error(`--repeats must be from 9 to ${MOST_REPEATS}`);
    }
    return { module: values.module, packaged: values.package, scenes, repeats, json: values.json };
  } catch (error) {
    console.error(`${error}\nusage: run [--scene ${SCENES.join("|")}]... [--repeats N] [--json] [--npm]`);
    process.exit(2);
  }
}

/**
 * @param {string} scene
 * @param {Match} match
 */
function jsonLine(scene, { engine, times }) {
  const medians = Object.entries(times).map(([name, samples]) => [`${name}_us`, percentile(samples, 50)]);
  const line = { scene, engine: engine.name, ...Object.fromEntries(medians), snapshot_bytes: engine.portableBytes() };
  return JSON.stringify(line);
}

/**
 * @param {string} scene
 * @param {Match[]} matches
 */
function tableRow(scene, [ours, theirs]) {
  /** @param {"step" | "rollback_frame"} name */
  const medians = (name) => {
    const ratios = ours.times[name].map((time, frame) => time / theirs.times[name][frame]);
    return [ours.times[name], theirs.times[name], ratios].map((samples) => percentile(samples, 50));
  };
  const [a, b] = [ours, theirs].map(({ times }) => percentile(times.rollback_frame, 99));
  const cells = [medians("step"), medians("rollback_frame"), [a, b, a / b]];
  return scene.padEnd(10) + cells.map(([a, b, ratio]) => `${a} / ${b} = ${ratio.toFixed(3)}x`.padStart(28)).join("");
}

/** @param {Match[]} matches */
function faults(matches) {
  const found = matches.filter((match) => !match.isRepeatable());
  const [a, b] = matches.map(({ engine }) =>
    engine.positions().reduce((sum, at, _, all) => sum + at[1] / all.length, 0),
  );
  return [
    ...found.map(({ engine }) => `${engine.name}: the same frames gave different checksums`),
    ...(Math.abs(a - b) < HEIGHT_TOLERANCE ? [] : [`the mean height is ${a} in Tickback and ${b} in Rapier`]),
  ];
}

const { module, packaged, scenes, repeats, json } = readArguments();
const tickback = await Tickback.load(module);
if (!json) {
  console.log("Tickback's microseconds over Rapier's; lower is better.\n");
  console.log("scene".padEnd(10) + ["tick", "rollback frame", "its 99%"].map((name) => name.padStart(28)).join(""));
}
for (const scene of scenes) {
  const description = tickback.start(scene, FRAMES);
  const engines = [packaged ? await Packaged.load(packaged, description) : tickback, new Rapier(description)];
  const matches = engines.map((engine) => new Match(engine, description.scene.warm_up_frames));
  for (let turn = 0; turn < repeats; turn++) {
    for (const match of matches) match.takeTurn(turn);
  }
  console.log(json ? matches.map((match) => jsonLine(scene, match)).join("\n") : tableRow(scene, matches));
  for (const fault of faults(matches)) {
    console.error(`${scene}: ${fault}`);
    process.exitCode = 1;
  }
}
