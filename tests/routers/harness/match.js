// Plays one case on a network of its own.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { readCapture } from "./capture.js";
import { DISTURBED_AT } from "./cases.js";
import { Network, SERVICE_IP } from "./network.js";

const SERVICE = `${SERVICE_IP}:7780`;
const LOADING_MS = 120_000;
// Beyond the match's own length. It covers the longest that a session waits at its end.
const SLACK_MS = 60_000;

const built = (name) => join(process.env.BUILT, name);
const PLAYERS = {
  native: [built("player")],
  chromium: [process.execPath, fileURLToPath(new URL("../player/chromium.js", import.meta.url)), built("page")],
};

async function within(ms, what, work) {
  const late = sleep(ms, null, { ref: false }).then(() => Promise.reject(new Error(`${what} took over ${ms} ms`)));
  return Promise.race([work, late]);
}

export class Match {
  network = new Network();

  constructor(plan) {
    this.plan = plan;
  }

  // All that is slow and comes before a player asks for a room.
  async load() {
    const { network, plan } = this;
    await network.connect(built("internet"), plan.routers);
    this.service = network.start("service", network.service, [built("tickback-rooms"), "--bind", SERVICE]);
    this.players = ["host", "guest"].map((name, at) =>
      network.start(name, network.homes[at].player, PLAYERS[plan.players[at]]),
    );
    await within(LOADING_MS, "loading", Promise.all(this.players.map((player) => player.loaded())));
    const deadline = Date.now() + LOADING_MS;
    while (!network.isServiceListening()) {
      if (Date.now() > deadline) throw new Error("the service never listened");
      await sleep(100);
    }
  }

  // Gives all that the checks need.
  async play() {
    const exits = await within((this.plan.frames / 60) * 1000 + SLACK_MS, "the match", this.#play());
    return {
      players: this.players.map(({ name, reports }, at) => ({ name, reports, exit: exits[at] })),
      homes: this.network.homes,
      packets: readCapture(this.network.capture),
      disturbedAtMs: this.disturbedAtMs,
    };
  }

  async #play() {
    const [host, guest] = this.players;
    const { frames, relayOnly, fault, disturbance } = this.plan;
    const url = `ws://${SERVICE}`;
    host.give({ url, frames, relayOnly: relayOnly[0], fault });
    const { code } = await host.waitFor("it had a code", (report) => report.code);
    guest.give({ url, frames, relayOnly: relayOnly[1], code });
    if (disturbance) {
      await guest.waitFor(`frame ${DISTURBED_AT}`, (report) => report.frame >= DISTURBED_AT);
      this.disturbedAtMs = Date.now();
      if (disturbance === "killService") await this.service.kill();
      else this.network.changeAddress(1);
    }
    return Promise.all([host.exit, guest.exit]);
  }
}
