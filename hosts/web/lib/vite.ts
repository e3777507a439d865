import { spawnRooms } from "./rooms.js";

/** What this needs of Vite's `Plugin`, so that the package does not depend on Vite. */
interface Plugin {
  name: string;
  config(config: unknown, environment: { command: string }): Promise<object>;
  closeBundle(): void;
}

/** A Vite plugin. `vite` and `vite preview` then run a room service on this machine, and pass `/rooms` on to it. */
export function tickback(): Plugin {
  let stop = (): void => {};
  return {
    name: "tickback",
    async config(_, { command }) {
      // Vite's bundling of dependencies would part the modules from their WebAssembly.
      const settings = { optimizeDeps: { exclude: ["tickback"] } };
      if (command !== "serve") return settings;
      const service = spawnRooms(["--bind", "127.0.0.1:0", "--behind-proxy"], ["ignore", "pipe", "inherit"]);
      stop = () => {
        process.off("exit", stop);
        service.kill();
      };
      process.on("exit", stop);
      const target = await new Promise<string>((resolve, reject) => {
        service.stdout?.once("data", (line) => resolve(String(line).trim().replace("listening on ", "")));
        service.once("error", reject).once("exit", () => reject(new Error("the room service did not start")));
      });
      service.stdout?.destroy();
      service.unref();
      return { ...settings, server: { proxy: { "^/rooms$": { target, ws: true, xfwd: true } } } };
    },
    closeBundle: () => stop(),
  };
}
