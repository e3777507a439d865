// Pages that meet by a link, under Vite's development server.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { checkReplay } from "tickback";

import { startBrowser, startVite, until } from "./browser.js";
import rules from "./compiled/rules.js";

const [chromium, vite] = await Promise.all([startBrowser(), startVite("dev")]);
after(async () => {
  vite.close();
  await chromium.close();
});

const read = (page, name) => page.evaluate((name) => match[name], name);
const reach = (pages, status) =>
  Promise.all(pages.map((page) => until(page, (status) => globalThis.match?.status === status, status)));
const seated = (page, count) =>
  until(page, (count) => globalThis.match?.confirmed?.teams.filter((team) => team.runner).length === count, count);

async function meet(query, prepare) {
  const first = await chromium.open(`${vite.url}check.html${query}`, prepare);
  await reach([first], "waiting");
  const second = await chromium.open(await read(first, "link"), prepare);
  await until(first, () => match.players.length === 2);
  await first.evaluate(() => match.start());
  await reach([first, second], "playing");
  return [first, second];
}

test("three pages end on one checksum, though one joins late, one is hidden and one reloads", async () => {
  const [first, second] = await meet("");
  const link = await read(first, "link");
  assert.equal(first.url(), link);
  const third = await chromium.open(link);
  const pages = [first, second, third];
  await seated(first, 3);

  await chromium.setHidden(second, true);
  await until(second, () => document.hidden);
  const before = await first.evaluate(() => Object.assign(stall, { longestMs: 0 }).frame);
  await setTimeout(10_000);
  const { longestMs, frame } = await first.evaluate(() => stall);
  console.log(
    `beside a hidden tab: ${frame - before} frames in 10 s, and a longest stall of ${Math.round(longestMs)} ms`,
  );
  // Without its worker, the hidden page stops the others for a second at a time.
  assert.ok(longestMs < 900 && frame - before > 400);
  assert.ok((await second.evaluate(() => stall.frame)) < before + 60, "the hidden page still drew");
  await chromium.setHidden(second, false);
  await until(second, (frame) => stall.frame > frame, frame);

  await third.reload();
  await reach([third], "playing");
  const spectator = await chromium.open(`${link}&watch`);
  await Promise.all([seated(third, 3), seated(spectator, 3)]);
  await third.evaluate(() => match.sendCommand("end"));
  await reach([...pages, spectator], "finished");
  assert.deepEqual(await Promise.all([...pages, spectator].map((page) => read(page, "seat"))), [0, 1, 2, null]);
  const checksums = await Promise.all([...pages, spectator].map((page) => read(page, "checksum")));
  assert.equal(new Set(checksums).size, 1);

  const game = {
    ...rules,
    tick(state, tick) {
      rules.tick(state, { ...tick, finish() {} });
      if (tick.players.some((player) => player.command === "end")) tick.finish();
    },
  };
  const end = checkReplay(game, Uint8Array.from(await first.evaluate(() => [...match.replay()])));
  assert.deepEqual([end.checksum, end.finished], [checksums[0], true]);

  await Promise.all(pages.map((page) => page.evaluate(() => match.rematch())));
  await Promise.all(pages.map((page) => until(page, () => match.status === "playing" && match.frame < 600)));
  await Promise.all([...pages, spectator].map((page) => page.close()));
  assert.deepEqual(chromium.errors, []);
});

test("a host that reloads before the start is still the host, and a desync is named", async () => {
  const first = await chromium.open(`${vite.url}check.html`);
  await reach([first], "waiting");
  const second = await chromium.open(await read(first, "link"));
  await until(first, () => match.players.length === 2);
  await first.reload();
  await until(first, () => globalThis.match?.canStart && match.players.length === 2);
  await second.evaluate(() => {
    const { tick } = game;
    game.tick = (state, all) => {
      tick(state, all);
      if (all.frame === 30) state.teams[3].score++;
    };
  });
  await first.evaluate(() => match.start());
  await reach([first, second], "failed");
  assert.match(await first.evaluate(() => match.error.message), /frame 31: state\.teams\[3\]\.score: 0 vs 1$/);
  await Promise.all([first, second].map((page) => page.close()));
});

test("a rematch does not wait for a player who has closed the tab, and the last player's reload opens a new room", async () => {
  const [first, second] = await meet("");
  await first.evaluate(() => match.sendCommand("end"));
  await reach([first, second], "finished");
  await second.close();
  await first.evaluate(() => match.rematch());
  await first.waitForFunction(() => match.status === "playing", null, { polling: 100, timeout: 20_000 });
  const code = await read(first, "code");
  await first.reload();
  await until(first, () => ["waiting", "failed"].includes(globalThis.match?.status));
  assert.deepEqual([await read(first, "status"), first.url().includes(code)], ["waiting", false]);
  await first.close();
});

test("ten minutes of play leave memory flat", { skip: !process.env.TICKBACK_LONG }, async () => {
  const keepMemory = (page) =>
    page.addInitScript(() => {
      const instantiate = WebAssembly.instantiateStreaming;
      WebAssembly.instantiateStreaming = async (...given) => {
        const result = await instantiate(...given);
        globalThis.memory = result.instance.exports.memory;
        return result;
      };
    });
  const [page] = await meet("?long", keepMemory);
  const session = await page.context().newCDPSession(page);
  const measure = async (minutes) => {
    await setTimeout(minutes * 60_000);
    await session.send("HeapProfiler.collectGarbage");
    const heap = (await session.send("Runtime.getHeapUsage")).usedSize;
    return { heap, wasm: await page.evaluate(() => memory.buffer.byteLength), frame: await read(page, "frame") };
  };
  const [early, late] = [await measure(1), await measure(9)];
  console.log(early, late);
  assert.ok(late.frame > 30_000 && late.heap < early.heap * 1.1 && late.wasm < early.wasm * 1.1);
});
