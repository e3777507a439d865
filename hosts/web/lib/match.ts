import { decode } from "./decode.js";
import type { Projectile } from "./definitions.js";
import { encode } from "./encode.js";
import * as engine from "./engine.js";
import type { Game } from "./game.js";
import { nameForPlayers, nameForService } from "./identity.js";
import { type Controls, type Input, merge, PAD_BYTES } from "./input.js";
import { explained, Link } from "./link.js";
import { type Pose, readPoses } from "./poses.js";
import { startPulse } from "./pulse.js";
import { Script } from "./script.js";
import { World } from "./world.js";

export interface MatchOptions<Setup> {
  /** The room service, which may be relative to the page. The default is `/rooms`. */
  rooms?: string;
  /** What the others see this player as. */
  name?: string;
  /** These three count on the host. */
  seats?: number;
  setup?: Setup;
  seed?: number;
  /** Offline, how many play at this page. The default is 1. */
  players?: number;
  /** Keeps the match in memory, for `replay()`. */
  record?: boolean;
  /** Ticks between a press and its effect, in a room. The default is 2. */
  inputDelay?: number;
  /** The time in which half of a correction fades from the poses. The default is 200. */
  smoothingMs?: number;
  /** Never connects directly, so that the others do not learn this player's address. */
  relayOnly?: boolean;
  /** Delays and loses what this page sends. A loss of 0.05 is 5%. */
  badLink?: { roundTripMs: number; loss: number };
  /** Offline, rolls back on every tick, and fails at the first difference or forbidden call. */
  syncTest?: boolean;
}

export type Status = "connecting" | "waiting" | "joining" | "playing" | "finished" | "failed" | "left";

export interface RoomPlayer {
  seat: number;
  /** Whatever that player typed, so show it as text. */
  name: string;
  isLocal: boolean;
  isConnected: boolean;
  /** How this page reaches that player, if it does. */
  path: "direct" | "relayed" | null;
}

export interface Stats {
  roundTripMs: number;
  loss: number;
  upBytesPerSecond: number;
  downBytesPerSecond: number;
  /** The deepest of the last six seconds. */
  rollbackFrames: number;
}

interface Listeners<Event> {
  /** The status, the code or the players have changed. */
  change: () => void;
  /** As soon as an event first happens: for sounds and sparks. */
  predicted: (event: Event, id: number) => void;
  /** When it is certain: for scores and results. */
  confirmed: (event: Event, id: number) => void;
  /** Instead, if it was a wrong guess. */
  cancelled: (event: Event, id: number) => void;
}

interface Summary {
  status: Status;
  frame: number;
  code: string;
  canStart: boolean;
  hasStarted: boolean;
  seats: number[];
  players: RoomPlayer[];
}

/** The type of a game's match, as in `MatchOf<typeof game>`. */
export type MatchOf<G> =
  G extends Game<infer State, infer C, infer Event, infer Setup> ? Match<State, C, Event, Setup> : never;

/** The parameter of a link that holds the room's code. */
export const ROOM_PARAMETER = "room";

/** A match that runs by itself. Give it input, and draw from it whenever you like. */
export class Match<State, C extends Controls, Event, Setup> {
  /** For reading, while there is a frame. */
  readonly world: World;
  readonly #script: Script<State, C, Event, Setup>;
  readonly #engine: engine.LiveMatch;
  readonly #link: Link;
  readonly #options: (changes: MatchOptions<Setup>) => Uint8Array;
  readonly #listeners = new Map<string, Set<(...details: unknown[]) => void>>();
  /** For each player here, the latest input, and that with the buttons of all since the last update. */
  readonly #pads: { latest: Uint8Array; merged: Uint8Array }[];
  readonly #stop: () => void;
  #summary: Summary = {
    status: "connecting",
    frame: 0,
    code: "",
    canStart: false,
    hasStarted: false,
    seats: [],
    players: [],
  };
  /** Whether to open a room, if the one to join has closed. */
  #mayHost: boolean;
  #isLeft = false;
  #error: Error | null = null;
  #poses?: Pose[];
  #lastUpdate = performance.now();
  /** Offline or in a replay, how fast time passes. Zero pauses. */
  speed = 1;

  /** @internal */
  constructor(game: Game<State, C, Event, Setup>, way: string, detail: Uint8Array, given: MatchOptions<Setup>) {
    this.#options = (changes) => encode(allOptions(game, { ...given, ...changes }), "options");
    this.#script = new Script(game, way === "offline" && given.syncTest === true);
    this.#engine = new engine.LiveMatch(this.#script, this.#script.identity);
    this.#mayHost = way === "return";
    this.#engine.begin(this.#mayHost ? "join" : way, detail, this.#options({}));
    this.#link = new Link(this.#engine.physics());
    this.world = new World(this.#link);
    const atRest = () => ({ latest: new Uint8Array(PAD_BYTES), merged: new Uint8Array(PAD_BYTES) });
    this.#pads = Array.from({ length: way === "offline" ? (given.players ?? 1) : 1 }, atRest);
    this.#stop = startPulse(() => this.#update());
    if (way !== "offline" && way !== "replay") return;
    // With nobody to wait for, the first frame is there at once: the updates agree on the terms, load, and begin.
    for (let update = 0; update < 3; update++) this.#update(0);
    queueMicrotask(() => this.#tell("change"));
  }

  #update(speed = this.speed): void {
    const [now, isHidden] = [performance.now(), globalThis.document?.hidden === true];
    const elapsed = now - this.#lastUpdate;
    this.#lastUpdate = now;
    // A hidden page hears no key go up, so its player lets go.
    const pads = new Uint8Array(PAD_BYTES * this.#pads.length);
    this.#pads.forEach((pad, player) => {
      if (isHidden) pad.latest = new Uint8Array(PAD_BYTES);
      else pads.set(pad.merged, player * PAD_BYTES);
      pad.merged = pad.latest;
    });
    const bytes = this.#engine.update(elapsed, isHidden ? 0 : elapsed * speed, pads);
    this.#link.forget();
    this.#poses = undefined;
    const [summary, news] = this.#link.decode<[Summary, [string, unknown, number][]]>(bytes);
    if (this.#mayHost && news.some(([kind, cause]) => kind === "failed" && /^there is no room/.test(String(cause)))) {
      this.#mayHost = false;
      this.#engine.begin("host", new Uint8Array(), this.#options({}));
      return;
    }
    for (const player of summary.players) player.name = nameForPlayers(player.name);
    const hasChanged = JSON.stringify({ ...summary, frame: 0 }) !== JSON.stringify({ ...this.#summary, frame: 0 });
    this.#summary = summary;
    for (const [kind, detail, id] of news) {
      if (this.#isLeft) return;
      if (kind === "failed") this.#fail(this.#script.cause(new Error(String(detail))));
      else if (kind === "warning") console.warn(`Tickback: ${detail}`);
      else this.#tell(kind, detail, id);
    }
    if (hasChanged) this.#tell("change");
  }

  #fail(cause: unknown): void {
    this.#error = cause instanceof Error ? cause : new Error(String(cause));
    this.#stop();
    console.error("Tickback: the match has failed.", this.#error);
  }

  /** One listener's exception does not cost the others their events. */
  #tell(kind: string, ...details: unknown[]): void {
    for (const listener of [...(this.#listeners.get(kind) ?? [])]) {
      try {
        listener(...details);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  /** Returns the function that takes the listener off again. */
  on<Kind extends keyof Listeners<Event>>(kind: Kind, listener: Listeners<Event>[Kind]): () => void {
    if (!["change", "predicted", "confirmed", "cancelled"].includes(kind))
      throw new TypeError(`a match tells of change, predicted, confirmed and cancelled, and not "${kind}"`);
    const listeners = this.#listeners.get(kind) ?? new Set();
    this.#listeners.set(kind, listeners.add(listener as () => void));
    return () => void listeners.delete(listener as () => void);
  }

  get status(): Status {
    return this.#summary.status;
  }

  /** Why it failed: what a rule threw, or a sentence for the player. */
  get error(): Error | null {
    return this.#error;
  }

  /** The room's code, once the service has answered. */
  get code(): string | null {
    return this.#summary.code || null;
  }

  /** This page's address, with the room's code. */
  get link(): string | null {
    if (!this.code) return null;
    const link = new URL(location.href);
    link.searchParams.set(ROOM_PARAMETER, this.code);
    return link.href;
  }

  /** Those in the room who have a seat. */
  get players(): readonly RoomPlayer[] {
    return this.#summary.players;
  }

  /** This page's seat, or null for a spectator and in a replay. */
  get seat(): number | null {
    return this.#summary.seats[0] ?? null;
  }

  /** Whether this page is the host of a room that waits for players. */
  get canStart(): boolean {
    return this.#summary.canStart;
  }

  /** Whether the room has had a match. If it is `waiting` then, that is for the others to call `rematch`. */
  get hasStarted(): boolean {
    return this.#summary.hasStarted;
  }

  get frame(): number {
    return this.#summary.frame;
  }

  /** A copy of the newest state, guesses included, or null while there is no frame. */
  get state(): State | null {
    return this.#engine.has_frame() ? this.#link.decode(this.#engine.state(false)) : null;
  }

  /** A copy of the newest state that no rollback can undo. Take scores and results from it. Its bodies have only `id` and `label`. */
  get confirmed(): State | null {
    return this.#engine.has_frame() ? new Link().decode(this.#engine.state(true)) : null;
  }

  /** The hash of that state. When a match has finished, it is the same on every machine. */
  get checksum(): string | null {
    return this.#engine.has_frame() ? this.#engine.checksum() : null;
  }

  get stats(): Stats | null {
    return this.#engine.has_frame() ? decode(this.#engine.stats()) : null;
  }

  /** Where to draw each body now: between two ticks, with corrections faded out. */
  poses(): readonly Pose[] {
    this.#poses ??= this.#engine.has_frame() ? readPoses(this.#engine) : [];
    return this.#poses;
  }

  /** The same for projectiles. */
  projectiles(): Projectile[] {
    return this.#engine.has_frame() ? decode(this.#engine.projectiles()) : [];
  }

  /** Holds until the next call. What is left out is at rest. Offline, `player` says which of those at this page. */
  setInput(input: Partial<Input<C>>, player = 0): void {
    const pad = this.#pads[player];
    if (!pad) throw new RangeError(`there is no player ${player} at this page, which has ${this.#pads.length}`);
    pad.latest = this.#script.layout.pack(input);
    pad.merged = merge(pad.merged, pad.latest);
  }

  /** Sends something rare, such as a pick or a line of chat, of up to 1,024 bytes. It reaches `tick` once, as `command`. */
  sendCommand(command: unknown, player = 0): void {
    if (this.status !== "playing") throw new Error(`sendCommand: the match is ${this.status}, and not playing`);
    const seat = this.#summary.seats[player];
    if (seat === undefined) throw new Error("sendCommand: this page has no seat");
    explained("sendCommand", () => this.#engine.send_command(seat, encode(command, "command")));
  }

  /** As the host, begins with those who are there. Others can still join. A full room begins by itself. */
  start(): void {
    explained("start", () => this.#engine.start());
  }

  /** Plays again. In a room, every player calls it once the match has finished. */
  rematch(options: Pick<MatchOptions<Setup>, "setup" | "seed"> = {}): void {
    explained("rematch", () => this.#engine.rematch(this.#options(options)));
    this.#poses = undefined;
    this.#summary = { ...this.#summary, status: "waiting", frame: 0 };
    queueMicrotask(() => this.#tell("change"));
  }

  /** Goes to a frame of a replay. */
  seek(frame: number): void {
    this.#script.rethrowing(() => this.#engine.seek(Math.max(0, Math.min(frame, 2 ** 32 - 1))));
  }

  /** The recording so far, which is whole once the match has finished. It needs the option `record`. */
  replay(): Uint8Array<ArrayBuffer> {
    return explained("replay", () => this.#engine.replay() as Uint8Array<ArrayBuffer>);
  }

  /** Tells the others, and stops. */
  leave(): void {
    this.#stop();
    this.#isLeft = true;
    if (!this.#error) explained("leave", () => this.#engine.leave());
    this.#poses = undefined;
    this.#summary = { ...this.#summary, status: "left", players: [], canStart: false };
    this.#tell("change");
  }
}

function allOptions<Setup>(game: { seats?: number; setup?: Setup }, options: MatchOptions<Setup>): object {
  const { seats = game.seats ?? 2, setup = game.setup, players = 1, rooms = "/rooms", name = "", ...rest } = options;
  const { seed = crypto.getRandomValues(new Uint32Array(1))[0], inputDelay = 2, smoothingMs = 200, ...others } = rest;
  const { record = false, relayOnly = false, syncTest = false, badLink, ...unknown } = others;
  for (const option of Object.keys(unknown)) throw new TypeError(`a match has no option "${option}"`);
  if (!(players >= 1 && players <= seats))
    throw new RangeError(`players is ${players}, and must be from 1 to the ${seats} seats`);
  return {
    ...{ seats, players, seed, inputDelay, smoothingMs, record, relayOnly, syncTest, badLink },
    // In a list, where it may be undefined.
    setup: [setup],
    name: nameForService(name),
    rooms: globalThis.location && rooms.startsWith("/") ? new URL(rooms, location.href).href : rooms.trim(),
  };
}
