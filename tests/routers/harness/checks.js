// Judges a match. A fault is wrong on any machine. A miss is what a busy machine could cause too.

import { mentions } from "./capture.js";
import { SERVICE_IP } from "./network.js";

const LEAST_FPS = 59;
// Of the reports from the measured frames. In any but a long match, that is all of them.
const LEAST_SHARE_ON_PATH = 0.99;
// Each player sends 20 a second. Keep-alives and probes are fewer than half of that.
const LEAST_PACKETS_PER_S = 10;

export function judge(plan, record) {
  const verdict = { faults: [], misses: [], figures: [] };
  checkResult(plan, record, verdict);
  if (verdict.faults.length > 0) return verdict;
  checkPace(plan, record, verdict);
  checkPath(plan, record, verdict);
  checkPrivacy(plan, record, verdict);
  return verdict;
}

const samples = (player) => player.reports.filter((report) => report.status);
const playing = (player) => player.reports.filter((report) => report.status === "Playing");
// The last frames wait for the other's inputs, however good the path is.
const measured = (plan, player) =>
  playing(player).filter(({ frame }) => frame >= plan.measuredFrom && frame < plan.frames);

function checkResult(plan, { players }, { faults, misses, figures }) {
  const ends = players.map((player) => samples(player).at(-1) ?? {});
  for (const [at, player] of players.entries()) {
    const { status, confirmed } = ends[at];
    if (player.exit !== 0) faults.push(`the ${player.name} exited with ${player.exit}`);
    if (status !== "Finished") faults.push(`the ${player.name} ended as ${status}`);
    if (confirmed !== plan.frames) faults.push(`the ${player.name} ended on frame ${confirmed}, not ${plan.frames}`);
    if (measured(plan, player).length < 2) faults.push(`the ${player.name} did not play the measured frames`);

    // A seat may be empty while a new path is found, but only then.
    const notices = player.reports.filter((report) => report.notice);
    const settledAtMs = plan.disturbance === "newAddress" ? measured(plan, player)[0]?.atMs : 0;
    for (const { notice, atMs } of notices) {
      const text = `the ${player.name} was told ${notice}`;
      (notice.startsWith("Desync") ? faults : atMs >= settledAtMs ? misses : figures).push(text);
    }
  }
  if (ends.every((end) => end.rollbacks === 0)) faults.push("nobody rolled back, so the checksums prove little");
  const [first, second] = ends.map((end) => end.checksum);
  if (first !== second) faults.push(`the checksums are ${first} and ${second}`);
  figures.push(`${plan.frames} frames to ${first}`);
}

function checkPace(plan, { players }, { misses, figures }) {
  // The guest's clock starts at its join. The host's report is placed on that clock by when each came.
  const [host, guest] = players.map((player) => playing(player)[0]);
  const startS = guest.seconds + Math.max(0, host.atMs - guest.atMs) / 1000;
  figures.push(`playing after ${startS.toFixed(2)} s`);
  if (startS > plan.withinS) misses.push(`play began more than ${plan.withinS} s after the join`);

  const rates = players.map((player) => {
    const span = measured(plan, player);
    return (span.at(-1).frame - span[0].frame) / (span.at(-1).seconds - span[0].seconds);
  });
  figures.push(`${rates.map((rate) => rate.toFixed(1)).join(" and ")} fps`);
  if (Math.min(...rates) < LEAST_FPS) misses.push(`the rate is below ${LEAST_FPS} fps`);
}

function checkPath(plan, { players, homes, packets, disturbedAtMs }, { faults, misses, figures }) {
  for (const [at, player] of players.entries()) {
    const span = measured(plan, player);
    const share = span.filter(({ path }) => path === plan.path).length / span.length;
    const paths = [...new Set(span.map(({ path }) => path))].join(", then ");
    if (share === 0) faults.push(`the ${player.name}'s path was ${paths}, not ${plan.path}`);
    else if (share < LEAST_SHARE_ON_PATH) misses.push(`the ${player.name}'s path was ${paths}`);
    else if (share < 1) figures.push(`the ${player.name} was on its path for ${(share * 100).toFixed(2)}%`);

    const [fromMs, toMs] = [span[0].atMs, span.at(-1).atMs];
    const received = packets.filter(({ to, atMs }) => to === homes[at].publicIp && atMs >= fromMs && atMs <= toMs);
    const carriers = {
      Direct: ({ from, isUdp }) => isUdp && from === homes[1 - at].publicIp,
      Relay: ({ from, isUdp }) => isUdp && from === SERVICE_IP,
      WebSocket: ({ from, isUdp }) => !isUdp && from === SERVICE_IP,
    };
    const least = (LEAST_PACKETS_PER_S * (toMs - fromMs)) / 1000;
    const busy = Object.keys(carriers).filter((name) => received.filter(carriers[name]).length >= least);
    if (busy.join() !== plan.path) {
      (share === 1 ? faults : misses).push(`the ${player.name}'s packets came by [${busy}], not by ${plan.path}`);
    }
  }
  figures.unshift(plan.path);
  if (plan.disturbance === "newAddress") {
    const lastOff = players.map((player) => playing(player).findLast(({ path }) => path !== plan.path));
    const lostMs = Math.max(disturbedAtMs, ...lastOff.map((report) => report?.atMs ?? 0)) - disturbedAtMs;
    figures.push(`last off its path ${(lostMs / 1000).toFixed(1)} s after the change`);
  }
}

function checkPrivacy(plan, { players, homes, packets }, { faults }) {
  for (const [at, { name }] of players.entries()) {
    const [home, other] = [homes[at], homes[1 - at]];
    const seenByOther = packets.filter(({ from, to }) => from === other.publicIp || to === other.publicIp);
    const naming = seenByOther.filter((packet) => mentions(packet, home.publicIp) || mentions(packet, home.privateIp));
    if (plan.relayOnly[at]) {
      if (naming.length > 0) faults.push(`${naming.length} packets of the other home hold the ${name}'s address`);
    } else if (plan.path === "Direct" && !plan.disturbance && !naming.some(({ isUdp }) => !isUdp)) {
      // A direct path needs the address in a signal, so the search above must be able to find it there.
      faults.push(`the capture shows no signal with the ${name}'s address`);
    }
  }
}
