// Uses the page as a visitor would, and reads only what a visitor sees. SCREENSHOTS names a folder for pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { open, visit } from "./browser.js";

const [RED, PINK] = [
  [0xe6, 0x4b, 0x50],
  [0xd6, 0x00, 0x7f],
];

const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

async function setSliders(page, values) {
  for (const [label, value] of Object.entries(values)) await page.getByRole("slider", { name: label }).fill(`${value}`);
}

async function figure(page, peer, name) {
  return parseFloat(await page.locator(`#${peer}-meters dt:text-is("${name}") + dd`).textContent());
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

// How many pixels of about this colour a peer's ring has, and their centre as shares of its width.
function find(page, peer, colour) {
  return page.locator(`#${peer} .ring`).evaluate((canvas, colour) => {
    const { width } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, width);
    const found = { count: 0, x: 0, y: 0 };
    for (let pixel = 0; pixel < width * width; pixel++) {
      if (colour.some((channel, at) => Math.abs(channel - data[4 * pixel + at]) > 24)) continue;
      found.count++;
      found.x += (pixel % width) / width;
      found.y += pixel / width / width;
    }
    return { count: found.count, x: found.x / found.count, y: found.y / found.count };
  }, colour);
}

// The place on the screen of a point in Red's ring, given as shares of its width.
async function onRing(page, { x, y }) {
  const ring = await page.locator("#red .ring").boundingBox();
  return { x: ring.x + ring.width * x, y: ring.y + ring.height * y };
}

function runNative(program, ...values) {
  return execFileSync(`${process.env.TARGET_DIR}/debug/${program}`, values, { encoding: "utf8" });
}

async function photograph(page, name, options) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, ...options });
}

test("the match starts by itself on the real clock", async (t) => {
  const page = await open(t, { realTime: true });
  await page.locator("#checksums tr").nth(4).waitFor();
  await agreeing(page, 120);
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

test("a held pointer walks Red to it and stops there, and letting go does not launch", async (t) => {
  const page = await open(t);
  await page.getByLabel("A bot plays Red").uncheck();
  await waitOutTheCountdown(page);
  const goal = { x: 0.14, y: 0.68 };
  const { x, y } = await onRing(page, goal);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.clock.runFor(900);
  await page.mouse.up();
  await page.clock.runFor(400);
  const end = await find(page, "red", RED);
  assert.ok(Math.hypot(end.x - goal.x, end.y - goal.y) < 0.06, JSON.stringify(end));
  assert.ok(end.y < goal.y + 0.01, `Red overshot: ${JSON.stringify(end)}`);
});

test("fingers steer, charge, launch and use each ability", async (t) => {
  const page = await open(t, PHONE);
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const button = (name) => page.getByRole("button", { name });
  await page.getByLabel("A bot plays Red").uncheck();
  await page.evaluate(() => scrollTo(0, 0));
  await waitOutTheCountdown(page);
  const start = await find(page, "red", RED);
  const aim = { id: 0, ...(await onRing(page, { x: start.x, y: 0.95 })) };
  const box = await button("Charge").boundingBox();
  const charge = { id: 1, x: box.x + box.width / 2, y: box.y + box.height / 2 };
  await touch("touchStart", charge);
  await touch("touchStart", charge, aim);
  await page.clock.runFor(100);
  await touch("touchEnd", aim);
  await page.clock.runFor(100);
  const charged = await find(page, "red", RED);
  assert.ok(charged.y - start.y < 0.02, "lifting the finger that aims does not launch");
  await touch("touchEnd");
  await page.clock.runFor(400);
  const end = await find(page, "red", RED);
  assert.ok(end.y - start.y > 0.08 && Math.abs(end.x - start.x) < 0.05, JSON.stringify({ start, end }));

  // Three real casts would take two cooldowns of 7 s, so this watches what the page hands to the match.
  await page.evaluate(async () => {
    const { prototype } = (await import("./wasm/tickback_pair.js")).Duel;
    const { steer } = prototype;
    window.abilities = [];
    prototype.steer = function (x, y, charge, ability) {
      if (ability) window.abilities.push(ability);
      steer.call(this, x, y, charge, ability);
    };
  });
  for (const name of ["Shield", "Freeze", "Shrink"]) {
    await button(name).tap();
    await page.clock.runFor(50);
  }
  assert.deepEqual(await page.evaluate(() => window.abilities), [1, 2, 3]);
});

test("scores and wins wait for their frame to be confirmed", async (t) => {
  const page = await open(t, { viewport: { width: 700, height: 510 } });
  await setSliders(page, { Latency: 500, Loss: 40 });
  await page.evaluate(() => {
    window.seen = [];
    const watch = () => {
      for (const peer of ["red", "blue"]) {
        const texts = (selector) => [...document.querySelectorAll(selector)].map((found) => found.textContent);
        const [frame, guessed] = texts(`#${peer}-meters dd`).map(Number);
        const winner = /(\w+) wins/.exec(texts(`#${peer} .banner`)[0])?.[1];
        if (frame) window.seen.push({ peer, confirmed: frame - guessed, winner, scores: texts(`#${peer} .score`) });
      }
      requestAnimationFrame(watch);
    };
    watch();
  });
  const hasEnded = (peer) => window.seen.some((it) => it.peer === peer && it.winner);
  for (let second = 0; !(await page.evaluate(hasEnded, "red")) || !(await page.evaluate(hasEnded, "blue")); second++) {
    assert.ok(second < 60, "no round ended");
    await page.clock.runFor(1000);
  }
  await page.clock.runFor(1000);

  // In the order of confirmed frames, both machines' pictures must tell one story: no score, and then one win for good.
  const seen = (await page.evaluate(() => window.seen)).sort((a, b) => a.confirmed - b.confirmed);
  const { confirmed: won, winner } = seen.find((it) => it.winner);
  const scores = [`${Number(winner === "Red")}`, `${Number(winner === "Blue")}`];
  for (const it of seen) {
    assert.deepEqual(it.scores, it.confirmed < won ? ["0", "0"] : scores, JSON.stringify({ won, it }));
    if (it.confirmed >= won && it.confirmed < won + 45) assert.equal(it.winner, winner, JSON.stringify({ won, it }));
  }
  t.diagnostic(`${winner} won by frame ${won}`);
});

test("the rings, the help and the controls are in view, and can be read", async (t) => {
  for (const [width, height] of [
    [390, 844],
    [844, 390],
    [1000, 700],
    [1366, 650],
  ]) {
    await t.test(`at ${width} x ${height}`, async (t) => {
      const isPhone = Math.min(width, height) < 500;
      const page = await open(t, { ...(isPhone && PHONE), viewport: { width, height } });
      await page.clock.runFor(process.env.SCREENSHOTS ? 3500 : 50);
      await photograph(page, `${width}x${height}`);
      const inView = async (locator, leastWidth = 1, leastHeight = 1) => {
        const box = await locator.boundingBox({ timeout: 2000 });
        const fits = box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height;
        assert.ok(fits && box.width >= leastWidth && box.height >= leastHeight, `${locator}: ${JSON.stringify(box)}`);
      };
      for (const peer of ["red", "blue"]) await inView(page.locator(`#${peer} .ring`), 250);
      await inView(page.locator("p", { hasText: "let go to launch" }));
      for (const name of ["Charge", "Shield", "Freeze", "Shrink"])
        await inView(page.getByRole("button", { name }), 44, 44);
      if (!isPhone) for (const slider of await page.getByRole("slider").all()) await inView(slider);
      const sizesOf = (all) => all.map((it) => parseFloat(getComputedStyle(it).fontSize));
      assert.ok(Math.min(...(await page.locator("body *").evaluateAll(sizesOf))) >= 12, "no text is under 12 px");
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    });
  }
});

test("Escape hands the keys back from a slider", async (t) => {
  const page = await open(t);
  const [latency, bot] = [page.getByRole("slider", { name: "Latency" }), page.getByLabel("A bot plays Red")];
  await latency.press("ArrowRight");
  assert.deepEqual([await latency.inputValue(), await bot.isChecked()], ["160", true]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("ArrowRight");
  assert.deepEqual([await latency.inputValue(), await bot.isChecked()], ["160", false]);
});

test("the latency slider says how much longer the measured round trip is", async (t) => {
  const page = await open(t);
  const note = await page.getByRole("slider", { name: "Latency" }).evaluate((slider) => {
    return document.getElementById(slider.getAttribute("aria-describedby"))?.textContent ?? "";
  });
  const allowance = Number(/measure up to (\d+) ms more/.exec(note)?.[1]);
  assert.ok(allowance, "the slider has a note");
  await page.clock.runFor(1500);
  const extra = (await figure(page, "red", "round trip")) - 150;
  assert.ok(extra >= 0 && extra <= allowance, `${extra} ms more`);
});

test("the page asks for HTTP when it is opened as a file, and not while it loads", async (t) => {
  let whileLoading;
  const beforeLoad = (page) =>
    page.route("**/*.wasm", async (route) => {
      whileLoading = await page.locator("body").innerText();
      await route.continue();
    });
  const page = await open(t, { beforeLoad });
  assert.match(whileLoading, /Loading/);
  assert.doesNotMatch(whileLoading, /HTTP/);

  // The browser logs its refusal to load a module from a file.
  page.removeAllListeners("console");
  await page.goto(new URL("../page/index.html", import.meta.url).href);
  assert.match(await page.getByRole("alert").innerText(), /served over HTTP/);
});

test("a seed that is not a 32-bit whole number is reported", async (t) => {
  const page = await open(t, { seed: 4294967295 });
  assert.equal(await page.locator("#problem").isVisible(), false);
  for (const seed of ["abc", "", "-1", "1.5", "4294967296"]) {
    await visit(page, seed);
    assert.match(await page.locator("#problem").innerText(), new RegExp(`whole number .* not "${seed}"`));
  }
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
  await page.keyboard.press("Escape");
  await photograph(page, "correction", { fullPage: true });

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
    page.evaluate(
      async ({ players, snapshot, frames }) => {
        const { playOn } = await import("./wasm/tickback_pair.js");
        return playOn(players, new Uint8Array(snapshot), frames);
      },
      { ...native, snapshot },
    );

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
    "tickback.h": beside("../../../../core/ffi/include/tickback.h"),
    "abi.wasm": `${process.env.TARGET_DIR}/wasm32-unknown-unknown/release/abi.wasm`,
  };
  for (const [name, path] of Object.entries(files)) {
    // A route that fails to read its file would leave the page waiting for ever.
    assert.ok(existsSync(path), `${path} is missing`);
    await page.route(`**/${name}`, (route) => route.fulfill({ path }));
  }
  const { checksum, rollbacks } = await page.evaluate(async () => {
    const { playScene } = await import("./scene.js");
    return playScene(await (await fetch("abi.wasm")).arrayBuffer(), await (await fetch("tickback.h")).text());
  });
  assert.ok(rollbacks > 40, `${rollbacks} rollbacks`);
  assert.equal(checksum, runNative("reference", "scene").trim());
  t.diagnostic(`${checksum} after ${rollbacks} rollbacks`);
});
