// Follows the one person at the camera, for enrollment, the kiosk and the head-turn check.

import { detect } from "../shared/api.js";
import { frames } from "./frames.js";

const SMALLEST_FACE = 70;
const PROMINENT = 0.55;
const STEADY_DEGREES = 6;
const NOTICEABLE_TURN = 8;

export const TURN_PROMPTS = {
  left: "Turn your head to your left",
  right: "Turn your head to your right",
  up: "Tilt your head up",
  down: "Tilt your head down",
};

const widthOf = ({ box }) => box.right - box.left;

/** Why the faces in a picture, largest first, do not show one person; undefined if they do. */
export function notOnePerson([main, second]) {
  if (!main) return "No face is in view";
  if (second && widthOf(second) >= PROMINENT * widthOf(main)) return "Several faces are in view";
}

/** Cameras often stand below or beside the screen, so someone who seems not to face one is told which way it is. */
export function frontPrompt({ yaw, pitch, covers }) {
  if (covers.includes("front")) return "Look straight at the camera";
  if (Math.abs(yaw) > Math.abs(pitch))
    return `Face the camera: turn a little to your ${yaw > 0 ? "left" : "right"}`;
  return `Face the camera: ${pitch > 0 ? "lower" : "raise"} your chin a little`;
}

export function degreesBetween(one, other) {
  return Math.hypot(one.yaw - other.yaw, one.pitch - other.pitch);
}

/** How many degrees a face has moved from `start`, `along` a turn and `across` it. */
export function progress(turn, start, face) {
  const right = face.yaw - start.yaw;
  const up = face.pitch - start.pitch;
  const [along, across] = { left: [-right, up], right: [right, up], up: [up, right], down: [-up, right] }[
    turn
  ];
  return { along, across: Math.abs(across) };
}

/** Help for someone who has not yet made a turn. One who seems not to move gets it only when `stuck`. */
export function turnHint(turn, start, face, stuck) {
  const { along, across } = progress(turn, start, face);
  const sideways = turn === "left" || turn === "right";
  if (along >= NOTICEABLE_TURN && across > along / 1.5) {
    return sideways ? "Keep your chin level" : "Don't turn to the side";
  }
  const further = sideways ? "Turn further" : "Tilt further";
  if (along >= NOTICEABLE_TURN) return `${further}, and hold still`;
  if (stuck) return `${further}: move your whole head, not only your eyes`;
}

/**
 * Yields each frame with its main `face`, if any, and the `problem` that keeps it from being used.
 * A `steady` frame is usable and sharp. `reference` asks for each face's flaw, and `missed` is as in `frames`.
 */
export async function* poses(viewfinder, signal, { reference, missed } = {}) {
  const read = (image) => detect(image, signal, { reference });
  let last;
  for await (const { answer: faces, ...frame } of frames(viewfinder, read, signal, missed)) {
    const [face] = faces;
    const problem = notOnePerson(faces) ?? (widthOf(face) < SMALLEST_FACE && "Come closer");
    const steady = !problem && last && degreesBetween(face, last) < STEADY_DEGREES;
    yield { ...frame, face, problem, steady };
    last = face;
  }
}
