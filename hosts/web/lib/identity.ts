// The room service gives a seat back to whoever returns with the same name from the same address. Each tab puts a token
// in front of the player's name, which outlives a reload, so that two players in one home cannot be taken for each other.

const KEY = "tickback.tab";
const TOKEN_LENGTH = 8;
/** The service's limit of 64, less the token and its separator. */
const MAX_NAME_BYTES = 55;

function token(): string {
  const fresh = [...crypto.getRandomValues(new Uint8Array(TOKEN_LENGTH))]
    .map((byte) => (byte % 36).toString(36))
    .join("");
  try {
    if (!sessionStorage.getItem(KEY)) sessionStorage.setItem(KEY, fresh);
    return sessionStorage.getItem(KEY) ?? fresh;
  } catch {
    // A sandboxed frame has no storage, and its reload is a latecomer.
    return fresh;
  }
}

export function nameForService(name: string): string {
  if (new TextEncoder().encode(name).length > MAX_NAME_BYTES) {
    throw new RangeError(`a player's name has at most ${MAX_NAME_BYTES} bytes`);
  }
  return `${token()}:${name}`;
}

export function nameForPlayers(name: string): string {
  return name.slice(TOKEN_LENGTH + 1);
}
