// Runs the scenes' WebAssembly build, which imports nothing but a way to print.
import { readFileSync } from "node:fs";

const print = (at, length) => process.stdout.write(new Uint8Array(instance.exports.memory.buffer).slice(at, at + length));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
instance.exports.run();
