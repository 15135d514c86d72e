// Guides a head turn, and keeps a frame whenever it adds a view.

import { TURN_PROMPTS, frontPrompt, poses, turnHint } from "../capture/posing.js";
import { VIEWS } from "../shared/coverage.js";

const ANGLES = Object.keys(VIEWS).filter((view) => !view.startsWith("light"));
const STRAIGHT = { yaw: 0, pitch: 0 };
const STUCK_AFTER = 3000;

/** `stored()` gives the views that the person has already. Only the front is then taken again. */
export async function guide(viewfinder, tray, stored, signal) {
  const covered = () => [...tray.covered, ...stored().filter((view) => view !== "front")];
  let asked = {};
  for await (const { image, picture, face, problem, steady } of poses(viewfinder, signal, {
    reference: true,
  })) {
    if (problem) {
      viewfinder.prompt(problem);
      continue;
    }
    const added = face.covers.filter((view) => !covered().includes(view));
    const wouldAdd = added.length > 0 && (covered().includes("front") || added.includes("front"));
    if (wouldAdd && steady && !face.flaw) tray.add({ image, picture, face });

    const wanted = VIEWS[ANGLES.find((view) => !covered().includes(view))]?.look;
    if (wanted !== asked.wanted) asked = { wanted, at: Date.now() };
    const flaw = wouldAdd ? face.flaw : null;
    viewfinder.ring({ wanted, done: covered().map((view) => VIEWS[view].look) });
    if (wanted in TURN_PROMPTS) {
      const stuck = Date.now() - asked.at > STUCK_AFTER;
      viewfinder.prompt(TURN_PROMPTS[wanted], flaw ?? turnHint(wanted, STRAIGHT, face, stuck));
    } else if (wanted) {
      viewfinder.prompt(frontPrompt(face), flaw);
    } else if (Object.keys(VIEWS).every((view) => covered().includes(view))) {
      viewfinder.prompt("Everything is covered.");
    } else {
      viewfinder.prompt(
        "Every angle is covered.",
        "Finish now, or light each side of your face with a lamp.",
      );
    }
  }
}
