// Plays the chosen cases and prints a line for each. `run` starts it, inside namespaces of its own.
// Usage: node main.js [--long] [case...]

import { parseArgs } from "node:util";
import { cases } from "./cases.js";
import { judge } from "./checks.js";
import { Match } from "./match.js";

const ATTEMPTS = 3;
// What two cores can play at once.
const MOST_BROWSERS = 4;

function choose() {
  const options = { long: { type: "boolean" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((name) => !cases.some((plan) => plan.name === name));
  if (unknown) {
    console.error(`there is no case called '${unknown}'; choose from ${cases.map(({ name }) => name).join(", ")}`);
    process.exit(2);
  }
  return cases.filter((plan) =>
    positionals.length > 0 ? positionals.includes(plan.name) : values.long || !plan.isLong,
  );
}

function inBatches(plans) {
  const browsers = (batch) => batch.flatMap(({ players }) => players).filter((kind) => kind === "chromium").length;
  const group = (plan) => (plan.isTriedOnce ? "long" : browsers([plan]) > 0 ? "browser" : "native");
  const batches = [];
  for (const plan of plans) {
    const fits = (batch) => group(batch[0]) === group(plan) && browsers([...batch, plan]) <= MOST_BROWSERS;
    const batch = batches.find(fits);
    if (batch) batch.push(plan);
    else batches.push([plan]);
  }
  return batches;
}

// No match begins until all have loaded, since a browser that is starting takes the whole machine.
async function playTogether(plans) {
  const matches = plans.map((plan) => new Match(plan));
  const loads = matches.map((match) => match.load());
  await Promise.allSettled(loads);
  const records = await Promise.allSettled(matches.map((match, at) => loads[at].then(() => match.play())));
  await Promise.all(matches.map(({ network }) => network.remove()));
  return matches.map(({ plan, network }, at) => {
    const { value, reason } = records[at];
    const verdict = value ? judge(plan, value) : { faults: [reason.message], misses: [], figures: [] };
    return { plan, logs: network.logs(), ...verdict };
  });
}

// A case with misses and no fault is played again, alone.
async function settle({ plan, logs, faults, misses, figures }, attempt = 1) {
  const problems = [...faults, ...misses];
  const isRetried = faults.length === 0 && misses.length > 0 && attempt < ATTEMPTS && !plan.isTriedOnce;
  const word = problems.length === 0 ? "ok" : isRetried ? "again" : "FAILED";
  console.log(`${word.padEnd(6)} ${plan.name.padEnd(26)} ${figures.join(", ")}`);
  for (const line of word === "FAILED" ? [...problems, ...logs] : problems) console.log(`         ${line}`);
  if (!isRetried) return problems.length === 0;
  const [outcome] = await playTogether([plan]);
  return settle(outcome, attempt + 1);
}

const failed = [];
for (const batch of inBatches(choose())) {
  for (const outcome of await playTogether(batch)) {
    if (!(await settle(outcome))) failed.push(outcome.plan.name);
  }
}
if (failed.length > 0) console.log(`\nFailed: ${failed.join(", ")}`);
process.exit(failed.length > 0 ? 1 : 0);
