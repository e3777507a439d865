// Runs the page in headless Chromium, with the same input and output as the native player.
// Usage: node chromium.js FOLDER_OF_THE_MODULE    CHROMIUM is the browser's path.

import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const FILES = {
  "page.js": fileURLToPath(new URL("page.js", import.meta.url)),
  "player.js": join(process.argv[2], "player.js"),
  "player_bg.wasm": join(process.argv[2], "player_bg.wasm"),
};

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--no-proxy-server"],
});
const page = await browser.newPage({ viewport: { width: 64, height: 64 } });
await page.route("http://127.0.0.1/*", (route) => {
  const path = FILES[new URL(route.request().url()).pathname.slice(1)];
  return route.fulfill(path ? { path } : { contentType: "text/html", body: "<!doctype html>" });
});
page.on("console", (message) => (message.type() === "info" ? console.log : console.error)(message.text()));
page.on("pageerror", (error) => {
  console.error(error);
  process.exitCode = 1;
});
await page.goto("http://127.0.0.1/");
const module = await page.evaluateHandle('import("./page.js")');
console.log(JSON.stringify({ loaded: true }));
await module.evaluate(({ play }, orders) => play(orders), await text(process.stdin));
await browser.close();
