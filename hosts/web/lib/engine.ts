// The engine's WebAssembly. Importing the package waits for it, so nothing else has to.

import load from "../wasm/tickback_engine.js";
import { source } from "./load.js";

await load({ module_or_path: source(new URL("../wasm/tickback_engine_bg.wasm", import.meta.url)) });

export * from "../wasm/tickback_engine.js";
