// Follows the one person at the camera, for enrollment and for the head-turn check.

import { detect } from "./api.js";

const SMALLEST_FACE = 70;
const PROMINENT = 0.55;
const STEADY_DEGREES = 6;

/** Why the faces in a picture, largest first, do not show one person; undefined if they do. */
export function notOnePerson([main, second]) {
  const width = ({ box }) => box.right - box.left;
  if (!main) return "No face is in view";
  if (second && width(second) >= PROMINENT * width(main)) return "Several faces are in view";
}

/** Cameras often stand below or beside the screen, so someone who seems not to face one is told which way it is. */
export function frontPrompt({ yaw, pitch, covers }) {
  if (covers.includes("front")) return "Look straight at the camera";
  if (Math.abs(yaw) > Math.abs(pitch))
    return `Face the camera: turn a little to your ${yaw > 0 ? "left" : "right"}`;
  return `Face the camera: ${pitch > 0 ? "lower" : "raise"} your chin a little`;
}

/** Yields each frame that shows one face near enough, and prompts for one meanwhile. A `steady` one is sharp. */
export async function* poses(viewfinder, signal) {
  let last;
  for await (const { image, answer: faces } of viewfinder.camera.watch(detect, signal)) {
    const [face] = faces;
    const problem = notOnePerson(faces) ?? (face.box.right - face.box.left < SMALLEST_FACE && "Come closer");
    if (problem) {
      viewfinder.prompt(problem);
    } else {
      const steady = last && Math.hypot(face.yaw - last.yaw, face.pitch - last.pitch) < STEADY_DEGREES;
      yield { image, face, steady };
    }
    last = face;
  }
}
