// Tickback's WebAssembly, behind the same methods as rapier.js.

import { readFile } from "node:fs/promises";

export class Tickback {
  name = "tickback";
  #exports;

  /** @param {string} path The module that src/lib.rs builds to. */
  static async load(path) {
    const { instance } = await WebAssembly.instantiate(await readFile(path));
    return new Tickback(instance.exports);
  }

  /** @param {any} exports */
  constructor(exports) {
    this.#exports = exports;
  }

  /** @param {number} address */
  #reply(address) {
    const bytes = new Uint8Array(this.#exports.memory.buffer, address);
    return JSON.parse(new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))));
  }

  /**
   * Builds a scene, and describes it.
   * @param {string} name
   * @param {number} frames How many will be played.
   * @returns {import("./rapier.js").Description}
   */
  start(name, frames) {
    const index = this.#reply(this.#exports.scene_names()).indexOf(name);
    return this.#reply(this.#exports.start(index, frames));
  }

  /** @param {number} frame */
  tick(frame) {
    this.#exports.tick(frame);
  }

  /** @param {number} number */
  nudge(number) {
    this.#exports.nudge(number);
  }

  /** @param {number} slot */
  save(slot) {
    this.#exports.save(slot);
  }

  /** @param {number} slot */
  restore(slot) {
    this.#exports.restore(slot);
  }

  /** @returns {string} */
  checksum() {
    return String(this.#exports.checksum());
  }

  /** @returns {number} */
  portableBytes() {
    return this.#exports.portable_bytes();
  }

  /** @returns {number[][]} */
  positions() {
    return this.#reply(this.#exports.positions());
  }
}
