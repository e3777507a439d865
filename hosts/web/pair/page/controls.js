// Turns the keyboard, and a pointer on the visitor's ring, into one sample of input for each picture.

const STEERING = {
  ArrowLeft: [-1, 0], KeyA: [-1, 0], ArrowRight: [1, 0], KeyD: [1, 0],
  ArrowUp: [0, 1], KeyW: [0, 1], ArrowDown: [0, -1], KeyS: [0, -1],
};
const ABILITIES = { Digit1: 1, Digit2: 2, Digit3: 3 };

export class Controls {
  #held = new Set();
  // What went down since the last sample, so that a tap between two pictures counts.
  #tapped = new Set();
  #pointer = [0, 0];

  // `onPlay` is called whenever the visitor does something.
  constructor(ring, onPlay) {
    const press = (code) => {
      this.#held.add(code);
      this.#tapped.add(code);
      onPlay();
    };
    addEventListener("keydown", (event) => {
      if (!isForGame(event)) return;
      event.preventDefault();
      if (!event.repeat) press(event.code);
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    // A key that is let go in another window never sends its keyup here.
    addEventListener("blur", () => this.#held.clear());

    const point = (event) => (this.#pointer = ring.toMetres(event.offsetX, event.offsetY));
    ring.canvas.addEventListener("pointermove", point);
    ring.canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      ring.canvas.setPointerCapture(event.pointerId);
      point(event);
      press("Pointer");
    });
    ring.canvas.addEventListener("lostpointercapture", () => this.#held.delete("Pointer"));
  }

  // The arguments of `Duel.steer`, for a wrestler who stands at [x, y].
  sample([x, y]) {
    const down = new Set([...this.#held, ...this.#tapped]);
    const ability = [...this.#tapped].map((code) => ABILITIES[code]).find(Boolean) ?? 0;
    this.#tapped.clear();
    const pushes = [...down].map((code) => STEERING[code] ?? [0, 0]);
    const heading = down.has("Pointer")
      ? [this.#pointer[0] - x, this.#pointer[1] - y]
      : [0, 1].map((axis) => pushes.reduce((sum, push) => sum + push[axis], 0));
    return [...heading, down.has("Space") || down.has("Pointer"), ability];
  }
}

// The browser keeps its shortcuts, a focused slider its arrows, and a focused switch its Space.
function isForGame({ code, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return false;
  if (code === "Space") return target.type !== "checkbox";
  if (code.startsWith("Arrow")) return target.type !== "range";
  return code in STEERING || code in ABILITIES;
}
