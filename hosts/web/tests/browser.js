// Chromium and Vite, for the tests of pages.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const { chromium } = createRequire(`${process.env.TOOLS}/`)("playwright-core");

const FLAGS = [
  ...[
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
  ...["--disable-quic", "--no-proxy-server", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  ...["--allow-loopback-in-peer-connection", "--remote-debugging-port=0"],
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** Waits for a program to print something that matches, and gives that. */
export function printed(stream, pattern) {
  let text = "";
  return new Promise((resolve, reject) => {
    stream.on("data", (more) => {
      text += more;
      if (pattern.test(text)) resolve(text.match(pattern)[0]);
    });
    stream.on("end", () => reject(new Error(`it printed no ${pattern}: ${text}`)));
  });
}

/** Attaching to a Chromium that is still starting can hang, so it is started again if that happens. */
async function launch(tries) {
  const program = spawn(process.env.CHROMIUM, [
    ...FLAGS,
    `--user-data-dir=${mkdtempSync(join(process.cwd(), ".profile-"))}`,
  ]);
  const address = await printed(program.stderr, /ws:\/\/\S+(?=\s)/);
  try {
    return { program, browser: await chromium.connectOverCDP(address, { noDefaults: true }) };
  } catch (error) {
    program.kill("SIGKILL");
    if (tries === 1) throw error;
    return launch(tries - 1);
  }
}

/** Playwright's own launch keeps every page visible and its timers unthrottled, which is what a hidden tab must not have. */
export async function startBrowser() {
  const { program, browser } = await launch(3);
  const [context, session] = [browser.contexts()[0], await browser.newBrowserCDPSession()];
  const errors = [];
  return {
    browser,
    errors,
    /** A page in a window of its own. */
    async open(url, prepare = () => {}) {
      const opened = context.waitForEvent("page");
      await session.send("Target.createTarget", { url: "about:blank", newWindow: true });
      const page = await opened;
      page.on("pageerror", (error) => errors.push(error));
      await prepare(page);
      await page.goto(url);
      return page;
    },
    async setHidden(page, isHidden) {
      const own = await context.newCDPSession(page);
      const { windowId } = await own.send("Browser.getWindowForTarget");
      await own.send("Browser.setWindowBounds", {
        windowId,
        bounds: { windowState: isHidden ? "minimized" : "normal" },
      });
    },
    async close() {
      await browser.close();
      program.kill();
      await once(program, "exit");
    },
  };
}

/** `command` is `dev` or `preview`. The package's plugin starts the room service. */
export async function startVite(command) {
  const flags = [
    "node_modules/vite/bin/vite.js",
    command,
    "--host",
    "127.0.0.1",
    "--port",
    String(20000 + (process.pid % 10000)),
  ];
  const program = spawn(process.execPath, flags, {
    env: { ...process.env, NO_COLOR: "1" },
    stdio: ["pipe", "pipe", "ignore"],
  });
  return { url: await printed(program.stdout, /http:\/\/127\.0\.0\.1:\d+\//), close: () => program.kill() };
}

/** By a timer, since a hidden page has no animation frames. */
export function until(page, condition, value) {
  return page.waitForFunction(condition, value, { polling: 100, timeout: 60_000 });
}
