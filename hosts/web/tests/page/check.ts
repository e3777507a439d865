// The sample's rules with no drawing. A bot plays, and the test reads the match and ends it by a command.

import { hostOrJoin, watch } from "tickback";
import rules from "./rules";

const game: typeof rules = {
  ...rules,
  tick(state, tick) {
    rules.tick(state, { ...tick, finish() {} });
    if (tick.players.some((player) => player.command === "end")) tick.finish();
  },
};
const query = new URLSearchParams(location.search);
const options = { record: !query.has("long"), badLink: { roundTripMs: 60, loss: 0.02 } };
const match = query.has("watch") ? watch(game, location.href, options) : hostOrJoin(game, options);

/** The longest time for which the frame has stood still since the test last cleared this. */
const stall = { longestMs: 0, since: 0, frame: 0 };
function picture(now: number): void {
  if (match.frame !== stall.frame) Object.assign(stall, { since: now, frame: match.frame });
  stall.longestMs = Math.max(stall.longestMs, now - stall.since);
  const [own, ball] = [`runner ${match.seat}`, "ball"].map((label) =>
    match.poses().find((pose) => pose.label === label),
  );
  if (own && ball) match.setInput({ move: { x: ball.x - own.x, y: ball.y - own.y }, dash: match.frame % 70 < 3 });
  requestAnimationFrame(picture);
}
requestAnimationFrame(picture);
Object.assign(globalThis, { match, stall, game });
