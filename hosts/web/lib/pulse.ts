// Keeps a match running, even in a hidden tab. That gets no animation frames and at best one timer a second, but a
// worker's timer is not slowed.

const PERIOD_MS = 16;
/** While pictures come more often than this, only they beat. */
const PATIENCE_MS = 40;

/** Calls `beat` before each picture, and also while there are none. Returns the function that stops it. */
export function startPulse(beat: () => void): () => void {
  let [lastPicture, isRunning] = [Number.NEGATIVE_INFINITY, true];
  const picture = (): void => {
    if (!isRunning) return;
    requestAnimationFrame(picture);
    beat();
    lastPicture = performance.now();
  };
  const spare = (): void => {
    if (isRunning && performance.now() - lastPicture > PATIENCE_MS) beat();
  };
  // All that Node needs, and what is left in a page whose security policy forbids the worker.
  const timer = setInterval(spare, PERIOD_MS);
  let worker: Worker | undefined;
  if (globalThis.document) {
    requestAnimationFrame(picture);
    // It waits for an answer, so that beats do not pile up behind a busy page.
    const code = `onmessage = () => setTimeout(() => postMessage(0), ${PERIOD_MS})`;
    const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    try {
      worker = new Worker(url);
      worker.onmessage = () => {
        worker?.postMessage(0);
        spare();
      };
      worker.postMessage(0);
    } catch (error) {
      console.warn("Tickback: without a worker, a hidden tab drops out of its match until it is shown again.", error);
    }
    URL.revokeObjectURL(url);
  }
  return () => {
    isRunning = false;
    clearInterval(timer);
    worker?.terminate();
  };
}
