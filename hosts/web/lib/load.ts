/** A WebAssembly file of this package: its bytes in Node, and its address in a page. */
export function source(url: URL): URL | Uint8Array {
  // Not an import, which a bundler would try to follow.
  return url.protocol === "file:" && globalThis.process ? process.getBuiltinModule("node:fs").readFileSync(url) : url;
}
