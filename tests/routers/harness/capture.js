// Reads the packets that crossed the internet, so that no check rests on a player's word alone.

import { readFileSync } from "node:fs";

const UDP = 17;
// STUN and TURN hide an address by XOR with this.
const MAGIC_COOKIE = [0x21, 0x12, 0xa4, 0x42];

export function readCapture(file) {
  const lines = readFileSync(file, "latin1").split("\n").slice(0, -1);
  return lines.map((line) => {
    const [atMs, hex] = line.split(" ");
    const bytes = Buffer.from(hex, "hex");
    const [from, to] = [12, 16].map((at) => bytes.subarray(at, at + 4).join("."));
    return { atMs: Number(atMs), from, to, isUdp: bytes[9] === UDP, bytes };
  });
}

// Whether an address is anywhere in a packet: in its header, as text, as four bytes, or as STUN writes it. What the
// service sends on a `ws://` connection is not masked, so this sees the signals that it passes on.
export function mentions({ bytes }, ip) {
  const octets = ip.split(".").map(Number);
  const forms = [ip, octets, octets.map((octet, at) => octet ^ MAGIC_COOKIE[at])];
  return forms.some((form) => bytes.includes(Buffer.from(form)));
}
