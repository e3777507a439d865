// Uses the page as a visitor would, and reads only what a visitor sees. SCREENSHOTS names a folder for pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { open } from "./browser.js";

const [RED, PINK] = [[0xe6, 0x4b, 0x50], [0xd6, 0x00, 0x7f]];

async function setSliders(page, values) {
  for (const [label, value] of Object.entries(values)) await page.getByRole("slider", { name: label }).fill(`${value}`);
}

async function figure(page, peer, name) {
  return parseFloat(await page.locator(`#${peer} dt:text-is("${name}") + dd`).textContent());
}

// Sumo ignores the players for its first 90 frames, and how soon those begin depends on the link.
async function waitOutTheCountdown(page) {
  do await page.clock.runFor(100);
  while ((await figure(page, "red", "frame")) < 92);
}

// Checks the table and the verdict, and returns the table.
async function agreeing(page, leastFrames) {
  const cellsOf = (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent));
  const rows = await page.locator("#checksums tr").evaluateAll(cellsOf);
  for (const [, red, blue] of rows) assert.equal(red, blue);
  assert.equal(new Set(rows.map(([, red]) => red)).size, 5, "five frames have five checksums");
  const verdict = await page.locator("#verdict").textContent();
  assert.ok(Number(/^All (\d+) frames agree/.exec(verdict)?.[1]) >= leastFrames, verdict);
  return rows;
}

// How many pixels of about this colour a peer's ring has, and their centre as shares of its width. Scores are left out.
function find(page, peer, colour) {
  return page.locator(`#${peer} .ring`).evaluate((canvas, colour) => {
    const { width } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, width);
    const found = { count: 0, x: 0, y: 0 };
    for (let pixel = Math.floor(width * 0.1) * width; pixel < 0.9 * width * width; pixel++) {
      if (colour.some((channel, at) => Math.abs(channel - data[4 * pixel + at]) > 24)) continue;
      found.count++;
      found.x += (pixel % width) / width;
      found.y += pixel / width / width;
    }
    return { count: found.count, x: found.x / found.count, y: found.y / found.count };
  }, colour);
}

function runNative(program, ...values) {
  return execFileSync(`${process.env.TARGET_DIR}/debug/${program}`, values, { encoding: "utf8" });
}

async function photograph(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
}

test("the match starts by itself on the real clock", async (t) => {
  const page = await open(t, { realTime: true, viewport: { width: 390, height: 800 } });
  await page.locator("#checksums tr").nth(4).waitFor();
  await agreeing(page, 120);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, "it fits a phone");
  await photograph(page, "phone");
});

test("the sliders change the link, and the checksums agree on the worst one", async (t) => {
  const page = await open(t);
  await setSliders(page, { Latency: 0, Loss: 0, "Input delay": 8 });
  await page.clock.runFor(4000);
  for (const peer of ["red", "blue"]) {
    assert.equal(await figure(page, peer, "rollbacks"), 0, "the delay covers the link, so nothing is guessed");
    assert.equal(await figure(page, peer, "lost"), 0);
    assert.equal((await find(page, peer, PINK)).count, 0);
  }

  await setSliders(page, { "Input delay": 0 });
  await page.clock.runFor(2000);
  assert.ok((await figure(page, "red", "rollbacks")) > 0, "without the delay, even a perfect link needs guesses");

  await setSliders(page, { Latency: 500, Loss: 40 });
  await page.clock.runFor(6000);
  for (const peer of ["red", "blue"]) {
    const [roundTrip, lost] = [await figure(page, peer, "round trip"), await figure(page, peer, "lost")];
    assert.ok(roundTrip >= 480 && roundTrip < 600, `round trip ${roundTrip} ms`);
    assert.ok(lost > 15 && lost < 65, `${lost}% lost`);
    assert.ok((await figure(page, peer, "guessed")) >= 15, "half the round trip is 15 frames");
  }
  await agreeing(page, 600);
});

test("the visitor's keys move Red on both machines, on Blue's later", async (t) => {
  const page = await open(t);
  await setSliders(page, { Latency: 400, Loss: 0, "Input delay": 0 });
  await page.keyboard.press("Digit1");
  assert.equal(await page.getByLabel("A bot plays Red").isChecked(), false);
  await waitOutTheCountdown(page);
  const start = await find(page, "red", RED);
  const risen = async (peer) => start.y - (await find(page, peer, RED)).y;

  await page.keyboard.down("KeyW");
  await page.clock.runFor(190);
  assert.ok((await risen("red")) > 0.005, "Red sees it at once");
  assert.ok(Math.abs(await risen("blue")) < 0.001, "Blue cannot know yet");
  await page.clock.runFor(500);
  assert.ok((await risen("red")) > 0.08 && (await risen("blue")) > 0.05);
});

test("a press on the ring launches Red toward it", async (t) => {
  const page = await open(t);
  const ring = await page.locator("#red .ring").boundingBox();
  await page.getByLabel("A bot plays Red").uncheck();
  await waitOutTheCountdown(page);
  const start = await find(page, "red", RED);
  await page.mouse.move(ring.x + ring.width * start.x, ring.y + ring.height * 0.95);
  await page.mouse.down();
  await page.clock.runFor(200);
  await page.mouse.up();
  await page.clock.runFor(400);
  const end = await find(page, "red", RED);
  assert.ok(end.y - start.y > 0.08 && Math.abs(end.x - start.x) < 0.05, JSON.stringify({ start, end }));
});

test("a correction is marked, and glides or snaps as the switch says", async (t) => {
  const page = await open(t);
  // On a slow link one machine starts ahead of the other, and the one behind has less to correct.
  await setSliders(page, { Latency: 0, Loss: 0 });
  await page.getByLabel("A bot plays Red").uncheck();
  await page.clock.runFor(500);
  await setSliders(page, { Latency: 400 });
  await waitOutTheCountdown(page);
  await page.keyboard.down("Space");
  await page.clock.runFor(700);
  assert.equal((await find(page, "blue", PINK)).count, 0, "Red has not moved, so Blue has guessed right");
  // Blue hears of the launch when Red is well on its way to the right.
  await page.keyboard.up("Space");
  await page.clock.runFor(350);
  assert.ok((await find(page, "blue", PINK)).count > 40);
  await photograph(page, "correction");

  const drawnWith = async (smoothing) => {
    await page.getByLabel("Smooth the corrections").setChecked(smoothing);
    await page.clock.runFor(16);
    return (await find(page, "blue", RED)).x;
  };
  const [snapped, gliding] = [await drawnWith(false), await drawnWith(true)];
  assert.ok(snapped - gliding > 0.02, `Red should be drawn behind its place: ${gliding} against ${snapped}`);
  await page.clock.runFor(500);
  await agreeing(page, 150);
});

test("a snapshot saved natively loads, and continues to the native checksum", async (t) => {
  const native = JSON.parse(runNative("native"));
  const page = await open(t);
  const playOn = (snapshot) =>
    page.evaluate(async ({ players, snapshot, frames }) => {
      const { playOn } = await import("./wasm/tickback_pair.js");
      return playOn(players, new Uint8Array(snapshot), frames);
    }, { ...native, snapshot });

  await assert.rejects(playOn(native.snapshot.with(100, native.snapshot[100] ^ 1)), /damaged/);
  assert.equal(await playOn(native.snapshot), native.checksum);
  t.diagnostic(`${native.snapshot.length} bytes, then ${native.frames} frames: ${native.checksum}`);
});

test("the hosts' scene, rolled back through the C ABI, ends on Rust's checksum", async (t) => {
  const page = await open(t);
  const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
  const files = {
    "abi.js": beside("abi.js"),
    "scene.js": beside("scene.js"),
    "tickback.h": beside("../../../core/ffi/include/tickback.h"),
    "abi.wasm": `${process.env.TARGET_DIR}/wasm32-unknown-unknown/release/abi.wasm`,
  };
  for (const [name, path] of Object.entries(files)) await page.route(`**/${name}`, (route) => route.fulfill({ path }));
  const { checksum, rollbacks } = await page.evaluate(async () => {
    const { playScene } = await import("./scene.js");
    return playScene(await (await fetch("abi.wasm")).arrayBuffer(), await (await fetch("tickback.h")).text());
  });
  assert.ok(rollbacks > 40, `${rollbacks} rollbacks`);
  assert.equal(checksum, runNative("reference", "scene").trim());
  t.diagnostic(`${checksum} after ${rollbacks} rollbacks`);
});
