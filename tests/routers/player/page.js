// The game loop of the page. It watches the browser's connections, to see that the player closes them all.

import init, { Player } from "./player.js";

await init();

const connections = [];
for (const name of ["WebSocket", "RTCPeerConnection"]) {
  const Connection = globalThis[name];
  globalThis[name] = class extends Connection {
    constructor(...options) {
      super(...options);
      connections.push(this);
    }
  };
}

const isClosed = (connection) => connection.signalingState === "closed" || connection.readyState >= WebSocket.CLOSING;

// Ways in which a browser may be of no use for a link.
const FAULTS = {
  noWebRtc: () => delete globalThis.RTCPeerConnection,
  garbledDescriptions() {
    const get = () => "v=0\r\nm=application nonsense\r\n";
    Object.defineProperty(RTCSessionDescription.prototype, "sdp", { get });
  },
};

export async function play(orders) {
  FAULTS[JSON.parse(orders).fault]?.();
  const start = performance.now();
  const player = new Player(orders);
  while (player.update(performance.now() - start)) await new Promise(requestAnimationFrame);
  player.free();
  // A callback that outlived the player would throw about now.
  await new Promise((resolve) => setTimeout(resolve, 600));
  const open = connections.filter((connection) => !isClosed(connection));
  if (open.length > 0) throw new Error(`left open: ${open.join(", ")}`);
}
