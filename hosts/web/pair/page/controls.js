// Turns the keyboard, the buttons and a pointer on the visitor's ring into one sample of input for each picture.

const STEERING = {
  ArrowLeft: [-1, 0],
  KeyA: [-1, 0],
  ArrowRight: [1, 0],
  KeyD: [1, 0],
  ArrowUp: [0, 1],
  KeyW: [0, 1],
  ArrowDown: [0, -1],
  KeyS: [0, -1],
};
const ABILITIES = { Digit1: 1, Digit2: 2, Digit3: 3 };
// A wrestler who will stop within this many metres of the pointer has arrived.
const ARRIVED = 0.4;

export class Controls {
  // The code of each key that is down, by what holds it: the key itself, or a pointer on the button that stands for it.
  #held = new Map();
  // What went down since the last sample, so that a tap between two pictures counts.
  #tapped = new Set();
  // The pointer that last went down on the ring, and where it is, in metres.
  #pointer = { id: undefined, at: [0, 0] };

  // Each button's value is the code of its key. `onPlay` is called whenever the visitor does something.
  constructor(ring, buttons, onPlay) {
    const tap = (code) => {
      this.#tapped.add(code);
      onPlay();
    };
    const press = (holder, code) => {
      this.#held.set(holder, code);
      tap(code);
    };
    addEventListener("keydown", (event) => {
      if (event.code === "Escape") document.activeElement.blur();
      if (!isForGame(event)) return;
      event.preventDefault();
      if (!event.repeat) press(event.code, event.code);
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    // A key that is let go in another window never sends its keyup here.
    addEventListener("blur", () => this.#held.clear());

    const holdable = (target, code) => {
      target.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        target.setPointerCapture(event.pointerId);
        press(event.pointerId, code);
      });
      target.addEventListener("lostpointercapture", (event) => this.#held.delete(event.pointerId));
      // A long touch would open a menu.
      target.addEventListener("contextmenu", (event) => event.preventDefault());
    };
    for (const button of buttons) {
      holdable(button, button.value);
      // Enter and screen readers click with no pointer.
      button.addEventListener("click", (event) => event.detail || tap(button.value));
    }
    holdable(ring.canvas, "Pointer");
    const point = ({ pointerId, offsetX, offsetY }) => {
      this.#pointer = { id: pointerId, at: ring.toMetres(offsetX, offsetY) };
    };
    ring.canvas.addEventListener("pointerdown", point);
    ring.canvas.addEventListener("pointermove", (event) => event.pointerId === this.#pointer.id && point(event));
  }

  // The arguments of `Duel.steer`. `own` is the visitor's figure, while it is in the ring.
  sample(own) {
    const down = new Set([...this.#held.values(), ...this.#tapped]);
    const ability = [...this.#tapped].map((code) => ABILITIES[code]).find(Boolean) ?? 0;
    this.#tapped.clear();
    const isCharging = down.has("Space");
    const pushes = [...down].map((code) => STEERING[code] ?? [0, 0]);
    const heading =
      own && down.has("Pointer")
        ? this.#towardPointer(own, isCharging)
        : [0, 1].map((axis) => pushes.reduce((sum, push) => sum + push[axis], 0));
    return [...heading, isCharging, ability];
  }

  // A wrestler coasts for over 2 m, so a walk steers the place where it would stop, or it would overshoot the pointer
  // and leave the ring. A charge aims from where the wrestler is.
  #towardPointer({ exact, wrestler }, isCharging) {
    const from = isCharging ? exact : wrestler.stopsAt;
    const heading = this.#pointer.at.map((to, axis) => to - from[axis]);
    return Math.hypot(...heading) < ARRIVED ? [0, 0] : heading;
  }
}

// The browser keeps its shortcuts, a focused slider its arrows, and a focused switch its Space.
function isForGame({ code, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return false;
  if (code === "Space") return target.type !== "checkbox";
  if (code.startsWith("Arrow")) return target.type !== "range";
  return code in STEERING || code in ABILITIES;
}
