// Guides a head turn, and keeps a frame whenever it adds a view.

import { VIEWS } from "./coverage.js";
import { poses } from "./posing.js";
import { TURN_PROMPTS } from "./words.js";

const PROMPTS = { front: "Look straight at the camera", ...TURN_PROMPTS };
const ANGLES = Object.keys(VIEWS).filter((view) => VIEWS[view].look in PROMPTS);

export async function guide(viewfinder, tray, signal) {
  for await (const { image, face, steady } of poses(viewfinder, signal)) {
    const added = face.covers.filter((view) => !tray.covered.includes(view));
    const inOrder = tray.covered.includes("front") || added.includes("front");
    // A frame between two turns would tick both off, and show neither well.
    const plain = face.covers.filter((view) => view !== "front" && ANGLES.includes(view)).length <= 1;
    if (steady && added.length && inOrder && plain) await tray.add(image, face);
    signal.throwIfAborted();

    const wanted = VIEWS[ANGLES.find((view) => !tray.covered.includes(view))]?.look;
    viewfinder.ring({ wanted, done: tray.covered.map((view) => VIEWS[view].look) });
    viewfinder.prompt(wanted ? PROMPTS[wanted] : closingPrompt(tray.covered));
  }
}

function closingPrompt(covered) {
  return covered.length === Object.keys(VIEWS).length
    ? "Everything is covered. Save to finish."
    : "Every angle is covered. Save now, or first light each side of your face with a lamp.";
}
