// Guides a head turn, and keeps a frame whenever it adds a view.

import { VIEWS } from "./coverage.js";
import { frontPrompt, poses } from "./posing.js";
import { TURN_PROMPTS } from "./words.js";

const ANGLES = Object.keys(VIEWS).filter((view) => !view.startsWith("light"));

export async function guide(viewfinder, tray, signal) {
  for await (const { image, face, steady } of poses(viewfinder, signal)) {
    const added = face.covers.filter((view) => !tray.covered.includes(view));
    const inOrder = tray.covered.includes("front") || added.includes("front");
    if (steady && added.length && inOrder) await tray.add(image, face);
    signal.throwIfAborted();

    const wanted = VIEWS[ANGLES.find((view) => !tray.covered.includes(view))]?.look;
    viewfinder.ring({ wanted, done: tray.covered.map((view) => VIEWS[view].look) });
    viewfinder.prompt(
      wanted === "front" ? frontPrompt(face) : (TURN_PROMPTS[wanted] ?? closingPrompt(tray.covered)),
    );
  }
}

function closingPrompt(covered) {
  return covered.length === Object.keys(VIEWS).length
    ? "Everything is covered. Save to finish."
    : "Every angle is covered. Save now, or first light each side of your face with a lamp.";
}
