// The method of ../src/measure.rs: the match goes on, and the engines take turns.

const ROLLBACK_DEPTH = 8;
const SLOTS = ROLLBACK_DEPTH + 1;

/** @typedef {import("./tickback.js").Tickback | import("./packaged.js").Packaged | import("./rapier.js").Rapier} Engine */

/**
 * In microseconds. Node has no clock for one thread, so this is the whole process's CPU time.
 * @param {() => void} work
 */
function time(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return user + system;
}

/** One engine's match, and its times with an entry for each timed frame. */
export class Match {
  /** @type {Record<"step" | "save" | "restore" | "checksum" | "rollback_frame", number[]>} */
  times = { step: [], save: [], restore: [], checksum: [], rollback_frame: [] };
  #now = 0;

  /**
   * Plays the warm-up, and fills every slot.
   * @param {Engine} engine
   * @param {number} warmUpFrames
   */
  constructor(engine, warmUpFrames) {
    this.engine = engine;
    while (this.#now < warmUpFrames) this.#tick();
    this.#playAndSave(SLOTS);
  }

  #tick() {
    this.engine.tick(this.#now++);
  }

  #save() {
    this.engine.save(this.#now % SLOTS);
  }

  /** @param {number} frames */
  #playAndSave(frames) {
    for (let played = 0; played < frames; played++) {
      this.#tick();
      this.#save();
    }
  }

  #goBack() {
    this.#now -= ROLLBACK_DEPTH - 1;
    this.engine.restore(this.#now % SLOTS);
  }

  /**
   * Times a tick, and then a rollback frame.
   * @param {number} nudge
   */
  takeTurn(nudge) {
    this.times.step.push(time(() => this.#tick()));
    this.times.save.push(time(() => this.#save()));
    const restore = time(() => this.#goBack());
    const replay = time(() => {
      this.engine.nudge(nudge);
      this.#playAndSave(ROLLBACK_DEPTH);
    });
    const checksum = time(() => this.engine.checksum());
    this.times.restore.push(restore);
    this.times.checksum.push(checksum);
    this.times.rollback_frame.push(restore + replay + checksum);
  }

  /** Whether the last frames give the same checksum when played again. */
  isRepeatable() {
    const checksum = this.engine.checksum();
    this.#goBack();
    this.#playAndSave(ROLLBACK_DEPTH - 1);
    return this.engine.checksum() === checksum;
  }
}

/**
 * The least sample that `percent` of them do not exceed.
 * @param {number[]} samples
 * @param {number} percent
 */
export function percentile(samples, percent) {
  return [...samples].sort((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1];
}
