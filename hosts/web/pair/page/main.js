// Joins the page to the WebAssembly: settings and controls go in, and pictures and checksums come out.

import { Controls } from "./controls.js";
import { drawDepths, Ring } from "./ring.js";

const NAMES = ["Red", "Blue"];
const SEEDS = 2 ** 32;

const settings = document.getElementById("settings");
const { latency, loss, delay, smoothing, marks, bot } = settings.elements;
const panels = [...document.querySelectorAll(".peer")];
const meters = [...document.querySelectorAll(".meters")];
const pad = document.getElementById("pad");
const rings = panels.map((panel) => new Ring(panel.querySelector(".ring")));

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Leaves the same text alone, or a screen reader would say it again on every picture.
function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

function showProblem(textContent) {
  Object.assign(document.getElementById("problem"), { hidden: false, textContent });
}

function chooseSeed() {
  const asked = new URLSearchParams(location.search).get("seed");
  if (/^\d+$/.test(asked) && Number(asked) < SEEDS) return Number(asked);
  const seed = Math.floor(Math.random() * SEEDS);
  if (asked !== null) {
    showProblem(`The seed must be a whole number from 0 to ${SEEDS - 1}, not "${asked}". This match uses ${seed}.`);
  }
  return seed;
}

function applySettings(duel) {
  duel.setLink(latency.valueAsNumber, loss.valueAsNumber / 100);
  duel.setInputDelay(delay.valueAsNumber);
  duel.smoothing = smoothing.checked;
  for (const output of settings.querySelectorAll("output")) output.value = settings.elements[output.htmlFor].value;
}

function banner({ status, result, startingRound }) {
  if (status !== "Playing") return status;
  if (result) return `${NAMES[result.winner] ?? "Nobody"} wins the round`;
  return startingRound ? `Round ${startingRound}` : "";
}

function showStandings(panel, picture) {
  for (const [seat, score] of panel.querySelectorAll(".score").entries()) write(score, `${picture.scores[seat]}`);
  write(panel.querySelector(".banner"), banner(picture));
}

function showCooldown({ cooldown }) {
  pad.classList.toggle("cooling", cooldown > 0);
  pad.style.setProperty("--readiness", `${Math.round(100 * (1 - cooldown))}%`);
}

function showNumbers(panel, picture) {
  const numbers = {
    frame: picture.frame,
    guessed: picture.frame - picture.confirmed,
    rollbacks: picture.rollbacks,
    "round trip": `${Math.round(picture.roundTripMs)} ms`,
    lost: `${Math.round(picture.loss * 100)}%`,
  };
  const entry = ([name, value]) => element("div", element("dt", name), element("dd", value));
  panel.querySelector("dl").replaceChildren(...Object.entries(numbers).map(entry));
}

function showAudit({ rows, compared, differed }) {
  const row = ({ frame, checksums: [red, blue] }) => {
    const cells = [frame, red, blue, red === blue ? "=" : "≠"].map((text) => element("td", text));
    return Object.assign(element("tr", ...cells), { className: red === blue ? "agree" : "differ" });
  };
  const body = document.getElementById("checksums");
  // Left alone between rows, so that a checksum can be selected.
  if (body.rows[0]?.cells[0].textContent !== String(rows[0]?.frame)) body.replaceChildren(...rows.map(row));
  Object.assign(document.getElementById("verdict"), {
    className: differed ? "differ" : "agree",
    textContent: differed ? `${differed} of ${compared} frames differ.` : `All ${compared} frames agree.`,
  });
}

async function run() {
  const seed = chooseSeed();
  const { default: load, Duel } = await import("./wasm/tickback_pair.js").catch((error) => {
    throw new Error(`${error.message}. Run hosts/web/pair/build first`);
  });
  await load();
  const duel = new Duel(seed);
  const controls = new Controls(rings[0], pad.children, () => {
    bot.checked = false;
  });
  applySettings(duel);
  settings.addEventListener("input", () => applySettings(duel));
  // After a click or a drag the keys go back to the game. Someone who tabbed here keeps the focus until Escape.
  settings.addEventListener("click", (event) => event.detail && setTimeout(() => document.activeElement.blur()));

  let [last, own] = [await new Promise(requestAnimationFrame), undefined];
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    if (!bot.checked) duel.steer(...controls.sample(own));
    const { peers, audit } = duel.update(now - last);
    [last, own] = [now, peers[0].figures.find((figure) => figure.wrestler?.seat === 0)];
    peers.forEach((picture, seat) => {
      rings[seat].draw(picture, now, marks.checked);
      showStandings(panels[seat], picture);
      drawDepths(meters[seat].querySelector(".depths"), NAMES[seat], picture.depths);
      showNumbers(meters[seat], picture);
    });
    showCooldown(peers[0]);
    showAudit(audit);
  }
}

run().catch((error) => {
  showProblem(`Stopped: ${error.message}.`);
  for (const panel of panels) write(panel.querySelector(".banner"), "Stopped");
  throw error;
});
