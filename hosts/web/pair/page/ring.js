// Draws one peer's picture of the ring, and its graph of rollbacks. The shape of a picture is in src/picture.rs.

const COLOURS = ["#e64b50", "#4287f5"];
const AURAS = { Shielding: "#ffd75e", Frozen: "#9fe6ff", Dazed: "#ffffff" };
const MARK = "#d6007f";
const MARK_MS = 1200;
const DEEPEST_GRAPHED = 24;
const TURN = 2 * Math.PI;

export class Ring {
  #marks = [];
  // Metres from the middle of the canvas to its edge.
  #reach = 1;

  constructor(canvas) {
    this.canvas = canvas;
  }

  toMetres(x, y) {
    const half = this.canvas.clientWidth / 2;
    return [(x / half - 1) * this.#reach, (1 - y / half) * this.#reach];
  }

  draw(picture, now, showMarks) {
    const pen = clean(this.canvas);
    const half = this.canvas.clientWidth / 2;
    this.#reach = picture.fullRing + 0.5;
    this.#marks = this.#marks.filter((mark) => now - mark.born < MARK_MS);
    this.#marks.push(...picture.corrections.map(([from, to]) => ({ from, to, born: now })));

    pen.save();
    pen.transform(half / this.#reach, 0, 0, -half / this.#reach, half, half);
    disc(pen, [0, 0], picture.fullRing + 0.3, "#1b2036");
    disc(pen, [0, 0], picture.ring + 0.15, "#f1dfae");
    disc(pen, [0, 0], Math.max(picture.ring - 0.1, 0), "#d9b98a");
    for (const figure of picture.figures) {
      placed(pen, figure.at, figure.angle, () => (figure.wrestler ? drawWrestler : drawCrate)(pen, figure));
    }
    if (showMarks) {
      for (const figure of picture.figures) drawOutline(pen, figure);
      for (const mark of this.#marks) drawMark(pen, mark, 1 - (now - mark.born) / MARK_MS);
    }
    pen.restore();
  }
}

export function drawDepths(canvas, name, depths) {
  const pen = clean(canvas);
  const [width, height] = [canvas.clientWidth / depths.length, canvas.clientHeight];
  pen.fillStyle = "#ff4fc3";
  for (const [at, depth] of depths.entries()) {
    pen.fillRect(at * width, height, width * 0.8, (-height * depth) / DEEPEST_GRAPHED);
  }
  pen.fillStyle = "#a3aac6";
  pen.font = "12px system-ui, sans-serif";
  pen.fillText(`${name}'s rollbacks, last 6 s: deepest ${Math.max(...depths)} frames`, 6, 13, canvas.clientWidth - 12);
}

// Setting the size clears the canvas, and keeps it sharp at any zoom. The pen then works in CSS pixels.
function clean(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function placed(pen, at, angle, draw) {
  pen.save();
  pen.translate(...at);
  pen.rotate(angle);
  draw();
  pen.restore();
}

function disc(pen, at, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(...at, radius, 0, TURN);
  pen.fill();
}

function stroke(pen, colour, width, trace) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  trace();
  pen.stroke();
}

function drawCrate(pen, { size }) {
  pen.fillStyle = "#6d4927";
  pen.fillRect(-size, -size, 2 * size, 2 * size);
  pen.fillStyle = "#a8703c";
  pen.fillRect(-0.75 * size, -0.75 * size, 1.5 * size, 1.5 * size);
}

function drawWrestler(pen, { size, wrestler: { seat, stance, charge } }) {
  const colour = COLOURS[seat];
  for (const side of [-1, 1]) disc(pen, [size * (0.65 - 0.4 * charge), side * size * 0.78], size * 0.24, "#ffe6cf");
  disc(pen, [0, 0], size, colour);
  disc(pen, [size * 0.24, 0], size * 0.47, "#ffd9b8");
  disc(pen, [size * 0.04, 0], size * 0.43, "#22202e");
  if (charge > 0) stroke(pen, colour, 0.14, () => pen.arc(0, 0, size + 0.25, -Math.PI * charge, Math.PI * charge));
  const [aura] = Object.keys(AURAS).filter((name) => stance[name]);
  if (aura) disc(pen, [0, 0], size * 1.3, `${AURAS[aura]}88`);
}

function drawOutline(pen, { at, exact, angle, size, wrestler }) {
  if (Math.hypot(at[0] - exact[0], at[1] - exact[1]) < 0.08) return;
  placed(pen, exact, angle, () => {
    pen.setLineDash([0.16, 0.12]);
    const trace = () => (wrestler ? pen.arc(0, 0, size, 0, TURN) : pen.rect(-size, -size, 2 * size, 2 * size));
    stroke(pen, "#22202e", 0.06, trace);
  });
}

function drawMark(pen, { from, to }, strength) {
  pen.globalAlpha = Math.min(2 * strength, 1);
  stroke(pen, MARK, 0.1, () => {
    pen.moveTo(...from);
    pen.lineTo(...to);
  });
  disc(pen, to, 0.13, MARK);
}
