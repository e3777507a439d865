import { Application, Graphics } from "pixi.js";
import { hostOrJoin, Sprites } from "tickback";
import game, { GOALS, WALL, WINNING_SCORE } from "./rules";

const COLORS = ["#ff6b6b", "#5ec8ff", "#ffd84d", "#c792ff"];
const element = (id: string) => document.getElementById(id) as HTMLElement;
const name = sessionStorage.getItem("name") ?? prompt("Your name")?.slice(0, 16) ?? "";
sessionStorage.setItem("name", name);
const match = hostOrJoin(game, { name });

// What the page says. Names come from other players, so they are set as text and never as HTML.
function showStatus(): void {
  const scores = match.confirmed?.teams.map((team) => team.score) ?? [];
  const nameOf = (seat: number) => match.players.find((player) => player.seat === seat)?.name || `Player ${seat + 1}`;
  const isRelayed = match.players.some((player) => player.path === "relayed");
  element("status").textContent = {
    connecting: "Connecting…",
    waiting: match.hasStarted
      ? "Waiting for the others to play…"
      : `Room ${match.code}: ${match.players.length} of 4 are here. Send a friend the link.`,
    joining: "Joining the match…",
    playing: `First to ${WINNING_SCORE}.${isRelayed ? " You are relayed through the server, which adds some delay." : ""}`,
    finished: `${nameOf(scores.indexOf(WINNING_SCORE))} wins!`,
    failed: `It did not work: ${match.error?.message}.`,
    left: "You have left.",
  }[match.status];
  const rows = match.players.map(({ seat, isLocal }) => {
    const row = document.createElement("span");
    row.textContent = `${nameOf(seat)}${isLocal ? " (you)" : ""}: ${scores[seat] ?? 0}`;
    row.style.color = COLORS[seat];
    return row;
  });
  element("scores").replaceChildren(...rows);
  element("invite").hidden = !match.link || match.status === "failed";
  element("start").hidden = !match.canStart;
  element("again").hidden = match.status !== "finished" && match.status !== "failed";
}
match.on("change", showStatus);
match.on("confirmed", showStatus);
showStatus();
element("start").onclick = () => match.start();
element("again").onclick = () => (match.error ? location.assign(location.pathname) : match.rematch());
element("invite").onclick = async () => {
  // A page without HTTPS has no clipboard.
  if (!navigator.clipboard) return void prompt("Send this link to a friend", match.link ?? "");
  await navigator.clipboard.writeText(match.link ?? "");
  element("invite").textContent = "Link copied";
};

// Input: the keys, or a drag on the pitch and the Dash button.
const held = new Set<string>();
let drag = { x: 0, y: 0 };
function press(key: string, isDown: boolean): void {
  held[isDown ? "add" : "delete"](key);
  const on = (...keys: string[]) => Number(keys.some((name) => held.has(name)));
  const x = drag.x + on("ArrowRight", "KeyD") - on("ArrowLeft", "KeyA");
  const y = drag.y + on("ArrowUp", "KeyW") - on("ArrowDown", "KeyS");
  match.setInput({ move: { x, y }, dash: on("Space", "dash") > 0 });
}
window.onkeydown = window.onkeyup = (event) => {
  if (event.code === "Space") event.preventDefault();
  press(event.code, event.type === "keydown");
};
window.onblur = () => held.forEach((key) => void press(key, false));
const [dash, pitch] = [element("dash"), element("pitch")];
dash.onpointerdown = dash.onpointerup = dash.onpointerleave = (event) => press("dash", event.type === "pointerdown");
pitch.onpointerdown = (start) => {
  pitch.setPointerCapture(start.pointerId);
  pitch.onpointermove = pitch.onlostpointercapture = (event) => {
    const reach = pitch.hasPointerCapture(start.pointerId) ? 1 / 40 : 0;
    drag = { x: (event.clientX - start.clientX) * reach, y: (start.clientY - event.clientY) * reach };
    press("drag", reach > 0);
  };
};

// Drawing, in metres with y up.
const app = new Application();
app.init({ width: 740, height: 740, backgroundAlpha: 0, antialias: true }).then(() => {
  pitch.append(app.canvas);
  app.stage.setFromMatrix(app.stage.localTransform.set(50, 0, 0, -50, 370, 370));
  const disc = (radius: number, color: string) =>
    new Graphics()
      .circle(0, 0, 50)
      .fill(color)
      .stroke({ width: 8, color: "#12172b" })
      .updateTransform({ scaleX: radius / 50, scaleY: radius / 50 });
  app.stage.addChild(
    new Graphics()
      .poly([...WALL])
      .fill("#1f5c4d")
      .stroke({ width: 0.2, color: "#7fd6b4" }),
  );
  const ring = (color: string) => new Graphics().circle(0, 0, 60).stroke({ width: 10, color });
  const goals = GOALS.map((goal, seat) =>
    app.stage.addChild(ring(COLORS[seat]).updateTransform({ ...goal, scaleX: 1 / 50, scaleY: 1 / 50 })),
  );
  const sprites = new Sprites(
    ({ label }) => app.stage.addChild(label === "ball" ? disc(0.7, "#fff") : disc(0.5, COLORS[Number(label.at(-1))])),
    (sprite) => sprite.destroy(),
  );
  match.on("predicted", ({ seat }) => goals[seat].scale.set(1 / 25));
  app.ticker.add(() => {
    const moving = match.poses().filter(({ label }) => label !== "wall" && label !== "goal");
    for (const [sprite, { x, y }] of sprites.update(moving)) sprite.position.set(x, y);
    goals.forEach((goal, seat) => {
      goal.visible = match.players.some((player) => player.seat === seat);
      goal.scale.set(Math.max(1 / 50, goal.scale.x - app.ticker.deltaMS / 20_000));
    });
  });
});
