#!/usr/bin/env node
// `npx tickback-rooms`, which takes the room service's own flags.

import { spawnRooms } from "./rooms.js";

const service = spawnRooms(process.argv.slice(2), "inherit");
for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => service.kill(signal));
service.on("exit", (status) => process.exit(status ?? 1));
