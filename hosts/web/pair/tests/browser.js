// Serves the page on loopback, and opens it in headless Chromium. CHROMIUM is the browser's path.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, "http://127.0.0.1");
  const body = await readFile(new URL(`../page${pathname}`, import.meta.url)).catch(() => null);
  response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(pathname)] ?? "text/plain" }).end(body);
}).listen(0, "127.0.0.1");
await once(server, "listening");
server.unref();

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

// Opens the page for one test, which fails if the page logs an error. Unless `realTime` is set, the page's clock moves
// only with `page.clock.runFor`, so that results do not depend on how busy the machine is. `beforeLoad` is given the
// blank page.
export async function open(test, { realTime = false, seed = 3, beforeLoad, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(120_000);
  if (!realTime) await page.clock.pauseAt(0);
  await beforeLoad?.(page);
  await visit(page, seed);
  return page;
}

export async function visit(page, seed) {
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html?seed=${seed}`);
  // The sliders' labels are filled in once the match exists.
  await page.locator('output:not(:empty), #problem:has-text("Stopped")').first().waitFor();
}
