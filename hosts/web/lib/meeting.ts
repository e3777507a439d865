// The ways to start a match. Each returns at once; the match's status says how far it has come.

import type { Game } from "./game.js";
import type { Controls } from "./input.js";
import { Match, type MatchOptions, ROOM_PARAMETER } from "./match.js";

function enter<S, C extends Controls, E, U>(
  game: Game<S, C, E, U>,
  way: string,
  code: string,
  options: MatchOptions<U>,
) {
  if (!globalThis.document)
    throw new Error(`${way}: rooms need a browser; in Node, use Simulation, playOffline or checkReplay`);
  const typed = URL.canParse(code) ? (new URL(code).searchParams.get(ROOM_PARAMETER) ?? code) : code;
  return new Match(game, way, new TextEncoder().encode(typed), options);
}

/** Opens a room. `code` and `link` are there with the first `change`. */
export function host<S, C extends Controls, E, U>(
  game: Game<S, C, E, U>,
  options: MatchOptions<U> = {},
): Match<S, C, E, U> {
  return enter(game, "host", "", options);
}

/** Takes a seat, before the match or during it. It takes a code in any letter case, or a link. */
export function join<S, C extends Controls, E, U>(
  game: Game<S, C, E, U>,
  code: string,
  options: MatchOptions<U> = {},
): Match<S, C, E, U> {
  return enter(game, "join", code, options);
}

/** Enters a room as a spectator. */
export function watch<S, C extends Controls, E, U>(
  game: Game<S, C, E, U>,
  code: string,
  options: MatchOptions<U> = {},
): Match<S, C, E, U> {
  return enter(game, "watch", code, options);
}

/**
 * Joins the room in this page's address, or else opens one and puts it there. So the address is the invitation, and a
 * reload comes back to the same seat.
 */
export function hostOrJoin<S, C extends Controls, E, U>(
  game: Game<S, C, E, U>,
  options: MatchOptions<U> = {},
): Match<S, C, E, U> {
  const code = globalThis.location && new URLSearchParams(location.search).get(ROOM_PARAMETER);
  // A room closes with its last player, as when a development server reloads every tab. That tab then opens another.
  const way = !code ? "host" : history.state?.[ROOM_PARAMETER] === code ? "return" : "join";
  const match = enter(game, way, code ?? "", options);
  match.on("change", () => {
    if (match.link && history.state?.[ROOM_PARAMETER] !== match.code) {
      history.replaceState({ ...history.state, [ROOM_PARAMETER]: match.code }, "", match.link);
    }
  });
  return match;
}

/** Plays at this page alone. */
export function playOffline<S, C extends Controls, E, U>(
  game: Game<S, C, E, U>,
  options: MatchOptions<U> = {},
): Match<S, C, E, U> {
  return new Match(game, "offline", new Uint8Array(), options);
}

/** Shows a recording from `match.replay()`. */
export function playReplay<S, C extends Controls, E, U>(
  game: Game<S, C, E, U>,
  replay: Uint8Array | ArrayBuffer,
): Match<S, C, E, U> {
  return new Match(game, "replay", new Uint8Array(replay), {});
}
