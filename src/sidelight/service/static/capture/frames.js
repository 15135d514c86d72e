// A paced stream of the camera's frames, as the server reads them.

import { pause, untilVisible } from "../shared/tasks.js";

const FRAME_INTERVAL = 150;
const RETRY_INTERVAL = 1000;
// An older answer may be about someone who has left.
const FRESH_FOR = 3000;

/**
 * Yields frames with the `answer` of `read(image, signal)`: one at a time, and none in a hidden tab.
 * It outlasts any outage. When an answer fails or is late, it wipes the picture, says so, and calls `missed`.
 */
export async function* frames(viewfinder, read, signal, missed) {
  const miss = () => {
    if (signal.aborted) return;
    viewfinder.wipe();
    viewfinder.prompt("Waiting for the server…", "This goes on by itself when it answers.");
    missed?.();
  };
  let watchdog = setTimeout(miss, FRESH_FOR);
  try {
    for (;;) {
      await untilVisible(signal);
      const paced = pause(FRAME_INTERVAL);
      const frame = await viewfinder.camera.frame();
      const taken = Date.now();
      try {
        frame.answer = await read(frame.image, signal);
      } catch (error) {
        if (!error.passing) throw error;
        miss();
        await pause(RETRY_INTERVAL);
        continue;
      }
      if (Date.now() - taken > FRESH_FOR) continue;
      clearTimeout(watchdog);
      yield frame;
      watchdog = setTimeout(miss, FRESH_FOR);
      await paced;
    }
  } finally {
    clearTimeout(watchdog);
  }
}
