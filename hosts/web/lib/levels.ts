// Maps from Tiled and LDtk. The importer is a module of its own, which a game without maps never downloads.

import load, { Importer } from "../wasm/tickback_importer.js";
import { decode } from "./decode.js";
import type { Level } from "./definitions.js";
import { encode } from "./encode.js";
import { source } from "./load.js";

/** Tiles and objects, by their layer, class or property, and perhaps only those with some values. */
export type Selection = ({ layer: string } | { class: string } | { property: string }) & {
  values?: readonly (string | number)[];
};

export interface LevelOptions {
  pixelsPerMetre: number;
  /** Without these, the map's names and properties say what is solid. */
  solid?: readonly Selection[];
  oneWay?: readonly Selection[];
  sensor?: readonly Selection[];
  scenery?: readonly Selection[];
}

/** The importer joins paths, so it gets this stand-in for the folder of the map's address. */
const FOLDER = "/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/";

let loading: Promise<unknown> | undefined;

async function read(url: URL): Promise<Uint8Array> {
  const found = source(url);
  if (found instanceof Uint8Array) return found;
  const response = await fetch(url);
  // A development server answers with its index page for a file that it lacks.
  if (!response.ok || response.headers.get("content-type")?.startsWith("text/html"))
    throw new Error(`there is no file ${url}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** FNV-1a. */
function hash(bytes: Uint8Array): string {
  return (bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5) >>> 0).toString(16);
}

/** The address of a path that the importer asks for. */
function address(path: string, map: URL): URL {
  const [folders, parts] = [FOLDER.split("/"), path.split("/")];
  const shared = folders.findIndex((folder, index) => index === folders.length - 1 || folder !== parts[index]);
  return new URL(
    `./${"../".repeat(folders.length - 1 - shared)}${parts.slice(shared).map(encodeURIComponent).join("/")}`,
    map,
  );
}

/**
 * Reads a `.tmx` or `.ldtk` file, with the tilesets, templates and level files that it names. An address is relative to
 * the page, or in Node to the working folder. Where the importer has to guess, it says so on the console.
 */
export async function loadLevels(file: string | URL, options: LevelOptions): Promise<Level[]> {
  if (!(options?.pixelsPerMetre > 0)) throw new TypeError("loadLevels needs a scale, such as { pixelsPerMetre: 16 }");
  const { pixelsPerMetre, ...rules } = options;
  loading ??= load({ module_or_path: source(new URL("../wasm/tickback_importer_bg.wasm", import.meta.url)) });
  await loading;
  const map =
    globalThis.location || file instanceof URL
      ? new URL(file, globalThis.location?.href)
      : process.getBuiltinModule("node:url").pathToFileURL(file);
  const importer = new Importer(pixelsPerMetre);
  try {
    for (const [role, selections = []] of Object.entries(rules)) {
      if (!["solid", "oneWay", "sensor", "scenery"].includes(role))
        throw new TypeError(`loadLevels has no option "${role}"`);
      for (const { values = [], ...selection } of selections) {
        for (const [by, name] of Object.entries(selection))
          importer.add_rule(role, by, String(name), values.map(String));
      }
    }
    const path = FOLDER + decodeURIComponent(map.pathname.slice(map.pathname.lastIndexOf("/") + 1));
    for (;;) {
      const result = decode<string | { levels: Level[]; warnings: string[] }>(importer.read(path));
      if (typeof result !== "string") {
        for (const warning of result.warnings) console.warn(`Tickback: ${warning.replaceAll(FOLDER, "")}`);
        return result.levels.map((level) => ({ ...level, hash: hash(encode(level, "level")) }));
      }
      importer.add_file(result, await read(result === path ? map : address(result, map)));
    }
  } catch (error) {
    throw error instanceof Error ? new Error(error.message.replaceAll(FOLDER, ""), { cause: error }) : error;
  } finally {
    importer.free();
  }
}
