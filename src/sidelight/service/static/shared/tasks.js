// Work that takes time, and ends when its signal is aborted.

/** Runs one task at a time: starting the next, or leaving the view, aborts the last. */
export class Tasks {
  #view;
  #current = new AbortController();

  constructor(viewSignal) {
    this.#view = viewSignal;
  }

  next() {
    this.#current.abort();
    this.#current = new AbortController();
    return AbortSignal.any([this.#view, this.#current.signal]);
  }
}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

/** Browsers draw no frames in a hidden tab. */
export async function untilVisible(signal) {
  await new Promise(requestAnimationFrame);
  signal.throwIfAborted();
}

/** Does `work` again and again while the tab is visible, never twice at once. It handles its own errors. */
export async function repeat(milliseconds, signal, work) {
  while (!signal.aborted) {
    await work();
    await pause(milliseconds);
    await new Promise(requestAnimationFrame);
  }
}

/** For work that failed only because something else took its place. */
export function wasAborted(error) {
  return error.name === "AbortError";
}
