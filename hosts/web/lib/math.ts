import type { Vec } from "./definitions.js";
import * as engine from "./engine.js";

/** The functions of `Math` whose last bit differs between browsers. These give the same in all. */
export const math = Object.freeze({
  sin: (radians: number): number => engine.exact_sin(radians),
  cos: (radians: number): number => engine.exact_cos(radians),
  tan: (radians: number): number => engine.exact_tan(radians),
  asin: (x: number): number => engine.exact_asin(x),
  acos: (x: number): number => engine.exact_acos(x),
  atan: (x: number): number => engine.exact_atan(x),
  atan2: (y: number, x: number): number => engine.exact_atan2(y, x),
  pow: (base: number, exponent: number): number => engine.exact_pow(base, exponent),
  exp: (x: number): number => engine.exact_exp(x),
  log: (x: number): number => engine.exact_log(x),
  hypot: (x: number, y: number): number => engine.exact_hypot(x, y),
  /** The vector of this angle and length. */
  polar: (radians: number, length = 1): Vec => ({
    x: engine.exact_cos(radians) * length,
    y: engine.exact_sin(radians) * length,
  }),
});
