// The bytes of a `script::Value` as JavaScript's values. The engine wrote them, so they are well formed, but what they
// hold may have come from another machine.

import { Kind, TYPED_ARRAYS } from "./encode.js";

/** Makes the package's own objects, such as bodies, from their tags. */
export type Revive = (tag: string, value: unknown) => unknown;

const float = new DataView(new ArrayBuffer(8));
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

class Reader {
  readonly #bytes: Uint8Array;
  readonly #revive: Revive;
  #at = 0;

  constructor(bytes: Uint8Array, revive: Revive) {
    this.#bytes = bytes;
    this.#revive = revive;
  }

  #varint(): number {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.#bytes[this.#at++];
      number += (byte & 127) * scale;
      if (!(byte >= 128)) return number;
    }
  }

  #float(): number {
    let [low, high] = [0, 0];
    for (let shift = 0; ; shift += 7) {
      const byte = this.#bytes[this.#at++];
      if (shift < 32) low |= (byte & 127) << shift;
      if (shift > 25) high |= shift < 32 ? (byte & 127) >>> (32 - shift) : (byte & 127) << (shift - 32);
      if (!(byte >= 128)) break;
    }
    float.setInt32(0, low, true);
    float.setInt32(4, high, true);
    return float.getFloat64(0);
  }

  #counted(): Uint8Array {
    const length = this.#varint();
    this.#at += length;
    return this.#bytes.subarray(this.#at - length, this.#at);
  }

  #text(): string {
    const bytes = this.#counted();
    // TextDecoder takes far longer to call than a short name takes to copy.
    if (bytes.length > 32 || bytes.some((byte) => byte > 127)) return utf8.decode(bytes);
    return String.fromCharCode.apply(null, bytes as unknown as number[]);
  }

  #name(): string {
    const name = this.value();
    return typeof name === "string" ? name : "";
  }

  #object(): object {
    const object: Record<string, unknown> = {};
    for (let count = this.#varint(); count > 0; count--) {
      const [name, value] = [this.#name(), this.value()];
      // An assignment to this one name would change the object's prototype.
      if (name !== "__proto__") object[name] = value;
      else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
    }
    return object;
  }

  #tagged(): unknown {
    const [tag, value] = [this.#name(), this.value()];
    try {
      if (tag === "undefined") return undefined;
      if (tag === "bigint") return BigInt(value as string);
      if (tag === "Map") return new Map(value as [unknown, unknown][]);
      if (tag === "Set") return new Set(value as unknown[]);
      if (!Object.hasOwn(TYPED_ARRAYS, tag)) return this.#revive(tag, value);
      const Class = TYPED_ARRAYS[tag as "Float32Array"];
      return value instanceof Uint8Array ? new Class(value.buffer) : new Class([...(value as number[])]);
    } catch {
      // Only another machine's command can be nonsense, and that must not stop the match.
      return null;
    }
  }

  value(): unknown {
    switch (this.#bytes[this.#at++]) {
      case Kind.bool:
        return this.#varint() === 1;
      case Kind.int: {
        const zigzag = this.#varint();
        return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
      }
      case Kind.float:
        return this.#float();
      case Kind.text:
        return this.#text();
      case Kind.bytes:
        return this.#counted().slice();
      case Kind.vector:
        return { x: this.#float(), y: this.#float() };
      case Kind.list:
        return Array.from({ length: this.#varint() }, () => this.value());
      case Kind.map:
        return this.#object();
      case Kind.tagged:
        return this.#tagged();
      default:
        return null;
    }
  }
}

export function decode<T>(bytes: Uint8Array, revive: Revive = () => null): T {
  return new Reader(bytes, revive).value() as T;
}
