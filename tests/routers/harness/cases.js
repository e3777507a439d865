// What is played. The first of each pair is the host's.
//
// path:           what both players must say, and the packets show
// frames:         the match's length
// measuredFrom:   the frame from which the rate and the path must hold
// withinS:        the most from the join to play
// disturbance:    what happens on frame `DISTURBED_AT`
// fault:          what is wrong with the host's browser
// isTriedOnce:    whether it is too long to be played again after a miss
// isLong:         whether it is left out unless `--long` or its name is given

export const DISTURBED_AT = 180;

const USUAL = {
  routers: ["ordinary", "ordinary"],
  players: ["native", "native"],
  relayOnly: [false, false],
  frames: 600,
  measuredFrom: 120,
  withinS: 3,
};
const symmetric = { routers: ["symmetric", "symmetric"], path: "Relay" };
const chromium = { players: ["chromium", "chromium"] };
// One player's wish is enough.
const relayOnly = { relayOnly: [false, true], path: "Relay" };
// It has five seconds to find the path again.
const newAddress = { disturbance: "newAddress", frames: 960, measuredFrom: 480 };
// It outlasts the lifetimes of TURN's permissions, channels and allocations.
const quarterHour = { ...symmetric, frames: 15 * 60 * 60, isLong: true, isTriedOnce: true };

const CASES = {
  ordinary: { path: "Direct" },
  symmetric,
  "ordinary-symmetric": { routers: ["ordinary", "symmetric"], path: "Relay" },
  "udp-blocked": { routers: ["noUdp", "noUdp"], path: "WebSocket", withinS: 5 },
  "udp-blocked-in-one-home": { routers: ["ordinary", "noUdp"], path: "WebSocket", withinS: 5 },
  "relay-only": { ...relayOnly, relayOnly: [true, true] },
  "relay-only-guest": relayOnly,
  "service-killed": { disturbance: "killService", path: "Direct", frames: 1080 },
  "new-address-direct": { ...newAddress, path: "Direct" },
  "new-address-relayed": { ...newAddress, ...symmetric },
  chromium: { ...chromium, path: "Direct" },
  "chromium-symmetric": { ...chromium, ...symmetric },
  "chromium-relay-only-guest": { ...chromium, ...relayOnly },
  "chromium-native": { players: ["chromium", "native"], path: "WebSocket" },
  "chromium-service-killed": { ...chromium, disturbance: "killService", path: "Direct", isLong: true },
  "chromium-new-address": { ...chromium, ...newAddress, path: "Direct", isLong: true },
  "chromium-without-webrtc": { ...chromium, fault: "noWebRtc", path: "WebSocket", isLong: true },
  "chromium-garbled-signals": { ...chromium, fault: "garbledDescriptions", path: "WebSocket", isLong: true },
  "quarter-hour": quarterHour,
  "chromium-quarter-hour": { ...chromium, ...quarterHour },
};

export const cases = Object.entries(CASES).map(([name, differences]) => ({ name, ...USUAL, ...differences }));
