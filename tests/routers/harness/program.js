// A program in a network namespace, whose standard output is lines of JSON.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";

const LOG_LINES = 40;

export class Program {
  // Each has the time at which it came, as `atMs`.
  reports = [];
  // The latest of all else that it printed.
  log = [];
  #child;
  #changes = new EventEmitter();
  #hasExited = false;

  constructor(name, namespace, command) {
    this.name = name;
    // In a process group of its own, so that its children can be killed with it.
    this.#child = spawn("ip", ["netns", "exec", namespace, ...command], { detached: true });
    this.#child.stdin.on("error", (error) => this.log.push(error.message));
    for (const input of [this.#child.stdout, this.#child.stderr]) {
      createInterface({ input }).on("line", (line) => this.#read(line));
    }
    this.exit = once(this.#child, "close").then(([code, signal]) => {
      this.#hasExited = true;
      this.#changes.emit("change");
      return code ?? signal;
    });
  }

  #read(line) {
    if (line.startsWith('{"')) this.reports.push({ ...JSON.parse(line), atMs: Date.now() });
    else this.log = [...this.log.slice(1 - LOG_LINES), line];
    this.#changes.emit("change");
  }

  give(orders) {
    this.#child.stdin.end(JSON.stringify(orders));
  }

  // The first report that passes the test.
  async waitFor(what, test) {
    while (!this.reports.some(test)) {
      if (this.#hasExited) throw new Error(`the ${this.name} ended before ${what}`);
      await once(this.#changes, "change");
    }
    return this.reports.find(test);
  }

  loaded() {
    return this.waitFor("it had loaded", (report) => report.loaded);
  }

  kill() {
    try {
      if (!this.#hasExited) process.kill(-this.#child.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
    return this.exit;
  }
}
