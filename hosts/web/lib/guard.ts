// Catches what would differ between machines, by replacing it while the rules of a sync test run.

import { math } from "./math.js";

const INEXACT = [
  ...Object.keys(math).filter((name) => name in Math),
  ...["sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "cbrt", "expm1", "log1p", "log2", "log10"],
];
const CLOCK = "reads this machine's clock; use frame";
const LOCALE = "follows this machine's language";
const LATER = "runs outside the tick; count ticks in the state";

type Hazard = [owner: object, name: string, shown: string, advice: string];

const HAZARDS: Hazard[] = [
  [Math, "random", "Math.random", "differs between machines; use the tick's random"],
  [crypto, "getRandomValues", "crypto.getRandomValues", "differs between machines; use the tick's random"],
  [crypto, "randomUUID", "crypto.randomUUID", "differs between machines; count in the state"],
  [Date, "now", "Date.now", CLOCK],
  [globalThis, "Date", "Date", CLOCK],
  [performance, "now", "performance.now", CLOCK],
  [globalThis, "setTimeout", "setTimeout", LATER],
  [globalThis, "setInterval", "setInterval", LATER],
  [String.prototype, "localeCompare", "localeCompare", `${LOCALE}; compare with < and >`],
  [String.prototype, "toLocaleLowerCase", "toLocaleLowerCase", LOCALE],
  [String.prototype, "toLocaleUpperCase", "toLocaleUpperCase", LOCALE],
  [Number.prototype, "toLocaleString", "toLocaleString", LOCALE],
  ...["Collator", "NumberFormat", "DateTimeFormat"].map((name): Hazard => [Intl, name, `Intl.${name}`, LOCALE]),
  ...INEXACT.map((name): Hazard => {
    const advice = name in math ? `use math.${name} from tickback` : "work it out with math from tickback";
    return [Math, name, `Math.${name}`, `differs between browsers; ${advice}`];
  }),
];

/** The file and line that called the function which made this error. Every engine has one frame on each line. */
function caller(error: Error): string {
  const frames = (error.stack ?? "").split("\n").filter((line) => /:\d+:\d+\)?$/.test(line));
  return frames[1]?.trim().replace(/^at /, "") ?? "an unknown place";
}

export function guarded<T>(rule: () => T): T {
  const undo = HAZARDS.map(([owner, name, shown, advice]) => {
    const own = Object.getOwnPropertyDescriptor(owner, name);
    // A function, so that `new Date` reaches it. `Date.now` is looked up on it too.
    function refuse(): never {
      throw new Error(`${shown} ${advice}. It was called at ${caller(new Error())}`);
    }
    const value = name === "Date" ? Object.assign(refuse, { now: Date.now }) : refuse;
    Object.defineProperty(owner, name, { value, configurable: true, writable: true });
    return () => (own ? Object.defineProperty(owner, name, own) : Reflect.deleteProperty(owner, name));
  });
  try {
    return rule();
  } finally {
    for (const step of undo) step();
  }
}
