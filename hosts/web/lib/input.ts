// A player's input, as the 16 bytes that are sent: a bit for each button, and then the rest in their order.

import type { Vec } from "./definitions.js";

interface ControlValues {
  button: boolean;
  /** From -1 to 1, in sevenths. */
  axis: number;
  /** Of a length up to about 1, in sevenths along each axis. */
  stick: Vec;
  /** In radians from -π to π, in 1,024 steps. */
  angle: number;
  /** Within 511 m of the origin, in 64ths of a metre. */
  point: Vec;
}

/** What a player can do, by name. */
export type Controls = Record<string, keyof ControlValues>;
export type Input<C extends Controls> = { [Name in keyof C]: ControlValues[C[Name]] };
export type Pressed<C extends Controls> = { [Name in keyof C as C[Name] extends "button" ? Name : never]: boolean };

export const PAD_BYTES = 16;
const BUTTON_BYTES = 4;
const SIZES = { button: 0, axis: 1, stick: 2, angle: 2, point: 4 };
/** Each change of an input is a wrong guess on the other machines, so there are few steps. */
const AXIS_STEPS = 7;
const ANGLE_STEP = (2 * Math.PI) / 1024;
const POINT_STEPS = 64;

const clamp = (number: number, most: number): number => Math.max(-most, Math.min(most, number));

export class Layout<C extends Controls> {
  /** Each control's place: a bit for a button, and otherwise a byte. */
  readonly #places = new Map<string, [kind: keyof ControlValues, at: number]>();

  constructor(controls: C) {
    let [bit, byte] = [0, BUTTON_BYTES];
    for (const [name, kind] of Object.entries(controls)) {
      if (!Object.hasOwn(SIZES, kind)) {
        throw new TypeError(`the control ${name} is "${kind}", and must be one of ${Object.keys(SIZES).join(", ")}`);
      }
      this.#places.set(name, [kind, kind === "button" ? bit++ : byte]);
      byte += SIZES[kind];
    }
    if (bit > 8 * BUTTON_BYTES || byte > PAD_BYTES) {
      throw new RangeError(
        "a game has at most 32 buttons and 12 bytes of other controls: 1 for an axis, 2 for a stick or an angle, and 4 for a point",
      );
    }
  }

  /** What is left out is at rest. */
  pack(input: Partial<Input<C>>): Uint8Array {
    const bytes = new Uint8Array(PAD_BYTES);
    const view = new DataView(bytes.buffer);
    for (const [name, value] of Object.entries(input)) {
      const [kind, at] = this.#places.get(name) ?? [];
      if (at === undefined) throw new TypeError(`the game has no control "${name}"`);
      if (value === undefined) continue;
      const parts = kind === "stick" || kind === "point" ? [value?.x, value?.y] : [value];
      if (kind !== "button" && !parts.every(Number.isFinite))
        throw new TypeError(`the ${kind} "${name}" is not a number`);
      const length = Math.max(1, Math.sqrt(parts.reduce((sum, part) => sum + part * part, 0)));
      parts.forEach((part, index) => {
        if (kind === "button") bytes[at >> 3] |= (part ? 1 : 0) << (at & 7);
        else if (kind === "angle") view.setInt16(at, Math.round(part / ANGLE_STEP) & 1023);
        else if (kind === "point") view.setInt16(at + 2 * index, clamp(Math.round(part * POINT_STEPS), 32767));
        else view.setInt8(at + index, Math.sign(part) * Math.round((Math.abs(part) / length) * AXIS_STEPS));
      });
    }
    return bytes;
  }

  /** The bytes come from other machines, so any must give an input within its range. */
  unpack(bytes: Uint8Array): Input<C> {
    const view = new DataView(bytes.buffer, bytes.byteOffset, PAD_BYTES);
    const axis = (at: number): number => clamp(view.getInt8(at), AXIS_STEPS) / AXIS_STEPS;
    const input: Record<string, unknown> = {};
    for (const [name, [kind, at]] of this.#places) {
      if (kind === "button") input[name] = isSet(bytes, at);
      else if (kind === "axis") input[name] = axis(at);
      else if (kind === "angle") input[name] = ((view.getInt16(at) << 22) >> 22) * ANGLE_STEP;
      else if (kind === "point")
        input[name] = { x: view.getInt16(at) / POINT_STEPS, y: view.getInt16(at + 2) / POINT_STEPS };
      else {
        const [x, y] = [axis(at), axis(at + 1)];
        const length = Math.max(1, Math.sqrt(x * x + y * y));
        input[name] = { x: x / length, y: y / length };
      }
    }
    return input as Input<C>;
  }

  pressed(bytes: Uint8Array, last: Uint8Array): Pressed<C> {
    const pressed: Record<string, boolean> = {};
    for (const [name, [kind, at]] of this.#places) {
      if (kind === "button") pressed[name] = isSet(bytes, at) && !isSet(last, at);
    }
    return pressed as Pressed<C>;
  }
}

function isSet(bytes: Uint8Array, bit: number): boolean {
  return (bytes[bit >> 3] & (1 << (bit & 7))) !== 0;
}

/** The later input, with the buttons of both, so that a tap between two updates is not lost. */
export function merge(earlier: Uint8Array, later: Uint8Array): Uint8Array {
  return later.map((byte, index) => (index < BUTTON_BYTES ? byte | earlier[index] : byte));
}
