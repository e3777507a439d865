// Joins the page to the WebAssembly: settings and controls go in, and pictures and checksums come out.

import { Controls } from "./controls.js";
import { Ring, drawDepths } from "./ring.js";

const settings = document.getElementById("settings");
const { latency, loss, delay, smoothing, marks, bot } = settings.elements;
const panels = [...document.querySelectorAll(".peer")];
const rings = panels.map((panel, seat) => new Ring(panel.querySelector(".ring"), seat));

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function applySettings(duel) {
  duel.setLink(latency.valueAsNumber, loss.valueAsNumber / 100);
  duel.setInputDelay(delay.valueAsNumber);
  duel.smoothing = smoothing.checked;
  for (const output of settings.querySelectorAll("output")) output.value = settings.elements[output.htmlFor].value;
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
  const { default: load, Duel } = await import("./wasm/tickback_pair.js").catch((error) => {
    throw new Error(`${error.message}. Run hosts/web/pair/build, and serve this folder over HTTP`);
  });
  await load();
  const seed = Number(new URLSearchParams(location.search).get("seed") ?? Math.random() * 2 ** 32);
  const duel = new Duel(seed);
  const controls = new Controls(rings[0], () => (bot.checked = false));
  applySettings(duel);
  settings.addEventListener("input", () => applySettings(duel));
  // After a click or a drag the keys go back to the game. Someone who tabbed here keeps the focus.
  settings.addEventListener("click", (event) => event.detail && setTimeout(() => document.activeElement.blur()));

  let [last, own] = [await new Promise(requestAnimationFrame), undefined];
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    if (!bot.checked) duel.steer(...controls.sample(own?.at ?? [0, 0]));
    const { peers, audit } = duel.update(now - last);
    [last, own] = [now, peers[0].figures.find((figure) => figure.wrestler?.seat === 0)];
    peers.forEach((picture, seat) => {
      rings[seat].draw(picture, now, marks.checked);
      drawDepths(panels[seat].querySelector(".depths"), picture.depths);
      showNumbers(panels[seat], picture);
    });
    showAudit(audit);
  }
}

run().catch((error) => {
  Object.assign(document.getElementById("problem"), { hidden: false, textContent: `Stopped: ${error.message}.` });
  throw error;
});
