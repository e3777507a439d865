// JavaScript's values as the bytes of the engine's `script::Value`. decode.ts is the way back.

/** The variants of `script::Value`, in order. */
export const Kind = {
  null: 0,
  bool: 1,
  int: 2,
  float: 3,
  text: 4,
  bytes: 5,
  vector: 6,
  list: 7,
  map: 8,
  tagged: 9,
} as const;

export const TYPED_ARRAYS = {
  Int8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

/** A class with this method is stored as the tag and the value that it gives. */
export const STORED: unique symbol = Symbol("stored");

/** `script::MAX_DEPTH`. */
const MAX_DEPTH = 64;
/** Objects that share their parts could otherwise unfold without end. */
const MAX_BYTES = 16 << 20;
/** Twice this is still exact, which the zigzag encoding needs. Larger whole numbers are stored as floats. */
const MAX_INT = 2 ** 52;

const float = new DataView(new ArrayBuffer(8));
const utf8 = new TextEncoder();

/** What cannot be stored. The path grows as the exception passes each level. */
class Refusal {
  readonly cause: string;
  path = "";

  constructor(cause: string) {
    this.cause = cause;
  }
}

class Writer {
  bytes = new Uint8Array(256);
  length = 0;

  reserve(count: number): void {
    if (this.length + count > MAX_BYTES) throw new Refusal("makes the whole larger than 16 MiB");
    if (this.length + count <= this.bytes.length) return;
    const wider = new Uint8Array(2 * (this.length + count));
    wider.set(this.bytes);
    this.bytes = wider;
  }

  /** A variant, and then an unsigned varint. */
  head(kind: number, number: number): void {
    this.reserve(9);
    this.bytes[this.length++] = kind;
    let rest = number;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.bytes[this.length++] = (rest % 128) + 128;
    this.bytes[this.length++] = rest;
  }

  byte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  counted(kind: number, bytes: Uint8Array): void {
    this.head(kind, bytes.length);
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  text(text: string): void {
    // TextEncoder takes far longer to call than a short name takes to copy.
    if (text.length > 32 || /[^ -~]/.test(text)) {
      this.counted(Kind.text, utf8.encode(text));
    } else {
      this.head(Kind.text, text.length);
      for (let index = 0; index < text.length; index++) this.byte(text.charCodeAt(index));
    }
  }

  /** A float is a varint of its bits with the bytes swapped. */
  number(number: number): void {
    if (Number.isInteger(number) && Math.abs(number) < MAX_INT && !Object.is(number, -0)) {
      this.head(Kind.int, number < 0 ? -2 * number - 1 : 2 * number);
      return;
    }
    float.setFloat64(0, number);
    let [low, high] = [float.getUint32(0, true), float.getUint32(4, true)];
    this.byte(Kind.float);
    while (high !== 0 || low >= 128) {
      this.byte((low & 127) | 128);
      low = ((low >>> 7) | (high << 25)) >>> 0;
      high >>>= 7;
    }
    this.byte(low);
  }

  tagged(tag: string, value: unknown, depth: number): void {
    this.byte(Kind.tagged);
    this.text(tag);
    this.value(value, depth + 1);
  }

  value(value: unknown, depth: number): void {
    if (typeof value === "number") this.number(value);
    else if (typeof value === "string") this.text(value);
    else if (typeof value === "boolean") this.head(Kind.bool, Number(value));
    else if (value === null) this.byte(Kind.null);
    else if (depth >= MAX_DEPTH) throw new Refusal(`contains itself, or nests more than ${MAX_DEPTH} deep`);
    else if (value === undefined) this.tagged("undefined", null, depth);
    else if (typeof value === "bigint") this.tagged("bigint", String(value), depth);
    else if (typeof value === "object") this.object(value, depth);
    else throw new Refusal(`is a ${typeof value}, which is not data`);
  }

  part(step: string | number, value: unknown, depth: number): void {
    try {
      this.value(value, depth + 1);
    } catch (error) {
      if (error instanceof Refusal) error.path = (typeof step === "number" ? `[${step}]` : `.${step}`) + error.path;
      throw error;
    }
  }

  object(value: object, depth: number): void {
    const prototype = Object.getPrototypeOf(value);
    if (Array.isArray(value)) {
      this.head(Kind.list, value.length);
      for (let index = 0; index < value.length; index++) this.part(index, value[index], depth);
    } else if (prototype === Object.prototype || prototype === null) {
      const names = Object.keys(value);
      this.head(Kind.map, names.length);
      for (const name of names) {
        this.text(name);
        this.part(name, (value as Record<string, unknown>)[name], depth);
      }
    } else if (STORED in value) {
      this.tagged(...(value[STORED] as () => [string, unknown])(), depth);
    } else if (value instanceof Uint8Array) {
      this.counted(Kind.bytes, value);
    } else if (prototype === Map.prototype || prototype === Set.prototype) {
      this.tagged(prototype === Map.prototype ? "Map" : "Set", [...(value as Iterable<unknown>)], depth);
    } else if (ArrayBuffer.isView(value) && Object.hasOwn(TYPED_ARRAYS, value.constructor.name)) {
      // A NaN's bits differ between CPUs, so floats go one by one.
      const isFloat = value instanceof Float32Array || value instanceof Float64Array;
      const items = isFloat ? [...value] : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      this.tagged(value.constructor.name, items, depth);
    } else {
      throw new Refusal(
        `is a ${value.constructor?.name ?? "class"}, whose methods cannot be saved; use a plain object`,
      );
    }
  }
}

/** `name` starts the path in an error, such as `state`. */
export function encode(value: unknown, name: string): Uint8Array {
  const writer = new Writer();
  try {
    writer.value(value, 0);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const path = error.path.length > 80 ? `${error.path.slice(0, 80)}…` : error.path;
    throw new TypeError(`${name}${path} ${error.cause}`);
  }
  return writer.bytes.subarray(0, writer.length);
}
