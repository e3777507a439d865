// The room service, which comes with the package as a native program.

import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Node's names, where Rust's differ. */
const RUST_NAMES: Record<string, string> = { x64: "x86_64", arm64: "aarch64", darwin: "macos", win32: "windows" };

export function spawnRooms(flags: readonly string[], stdio: StdioOptions): ChildProcess {
  const system = [process.platform, process.arch].map((name) => RUST_NAMES[name] ?? name).join("-");
  const file = `../bin/${system}/tickback-rooms${process.platform === "win32" ? ".exe" : ""}`;
  const program = fileURLToPath(new URL(file, import.meta.url));
  if (!existsSync(program)) {
    throw new Error(`this copy of tickback has no room service for ${system}; package it on such a machine`);
  }
  return spawn(program, flags, { stdio });
}
