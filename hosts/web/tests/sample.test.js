// The sample as it is shipped, on a phone and a laptop, and the package from a plain script. SHOTS names a folder for pictures.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { startBrowser, startVite, until } from "./browser.js";

const [chromium, vite] = await Promise.all([startBrowser(), startVite("preview")]);
after(async () => {
  vite.close();
  await chromium.close();
});

const NAME = process.env.SHOTS ? "Bo" : "<img src=x>";
const says = (page, id, text) =>
  until(page, ([id, text]) => document.getElementById(id).textContent.includes(text), [id, text]);
const shoot = (page, name) => process.env.SHOTS && page.screenshot({ path: `${process.env.SHOTS}/${name}.png` });

async function open(url, name, device) {
  const context = await chromium.browser.newContext({ ...device, permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  page.on("dialog", (dialog) => dialog.accept(name));
  page.on("pageerror", (error) => chromium.errors.push(error));
  await page.goto(url);
  return page;
}

test("a phone and a laptop meet by the copied link, and play by touch and by keys", async () => {
  const laptop = await open(vite.url, NAME, { viewport: { width: 1366, height: 650 } });
  await laptop.click("#invite");
  await says(laptop, "invite", "copied");
  const link = await laptop.evaluate(() => navigator.clipboard.readText());
  const phone = await open(link, "Ann", { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });
  await says(laptop, "status", "2 of 4");
  await laptop.click("#start");
  await Promise.all([laptop, phone].map((page) => says(page, "status", "First to 3")));
  await says(phone, "scores", `${NAME}: 0`);
  assert.equal(await phone.locator("img").count(), 0);
  for (const page of [laptop, phone]) {
    assert.ok(await page.evaluate(() => document.getElementById("dash").getBoundingClientRect().bottom <= innerHeight));
  }

  // The phone's runner leaves its goal, and the laptop's pushes the ball into it.
  await laptop.keyboard.down("ArrowRight");
  const touch = await phone.context().newCDPSession(phone);
  const finger = (type, touchPoints) => touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  await finger("touchStart", [{ x: 200, y: 400 }]);
  await finger("touchMove", [{ x: 200, y: 300 }]);
  await says(phone, "scores", "Ann (you): 1");
  await Promise.all([shoot(laptop, "laptop"), shoot(phone, "phone")]);
  assert.deepEqual(chromium.errors, []);
  await Promise.all([laptop, phone].map((page) => page.close()));
});

test("a wrong code is explained, and stays text", async () => {
  const page = await open(`${vite.url}?room=CCCCCC`, "");
  await says(page, "status", "It did not work: there is no room CCCCCC");
  await page.goto(`${vite.url}?room=${encodeURIComponent("<img src=x>")}`);
  await says(page, "status", "It did not work: ");
  assert.equal(await page.locator("img").count(), 0);
  await page.close();
});

test("a plain module script needs no bundler", async () => {
  const page = await chromium.browser.newPage();
  await page.route("http://127.0.0.1/**", (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill(
      pathname === "/" ? { contentType: "text/html", body: "" } : { path: `.${decodeURI(pathname)}` },
    );
  });
  await page.goto("http://127.0.0.1/");
  const content = `
    import { Simulation } from "/node_modules/tickback/dist/index.js";
    import { loadLevels } from "/node_modules/tickback/dist/levels.js";
    const [level] = await loadLevels("maps/rooms/two tiles.tmx", { pixelsPerMetre: 8 });
    const { world } = new Simulation({ name: "plain", controls: {}, start: ({ world }) => world.spawnLevel(level), tick() {} });
    document.title = world.castRay({ x: 3, y: 5 }, { x: 3, y: -9 }).distance;`;
  await page.addScriptTag({ type: "module", content });
  await until(page, () => document.title === "6");
});
