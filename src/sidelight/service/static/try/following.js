// Keeps a decision on the face that it is about, for as long as that face stays.

import { frames } from "../capture/frames.js";
import { detect } from "../shared/api.js";

// The next person can take someone's very place between two frames, so no decision stays for long.
const ACCEPTED_STAYS = 5000;
const REFUSED_STAYS = 15_000;
const SAME_FACE_OVERLAP = 0.3;

/** Marks the faces at the camera until `signal` ends. Calls `gone` when the main decision no longer applies. */
export async function follow(viewfinder, signal, decisions = [], gone) {
  let held = decisions.filter(({ face }) => face);
  const aboutAFace = held.length > 0;
  const forget = () => {
    clearTimeout(timer);
    held = [];
    if (signal.aborted) return;
    viewfinder.mark([]);
    gone?.();
  };
  const timer = setTimeout(forget, held.some(({ accepted }) => accepted) ? ACCEPTED_STAYS : REFUSED_STAYS);

  viewfinder.prompt("Face the camera");
  for await (const { picture, answer: faces } of frames(viewfinder, detect, signal, forget)) {
    const moved = carriedOver(held, faces);
    if (aboutAFace && held.length && !moved[0].face) forget();
    else held = moved.filter(({ face }) => face);
    viewfinder.prompt("Face the camera");
    viewfinder.mark(
      faces.map((face) => held.find((decision) => decision.face === face) ?? { face }),
      picture,
    );
  }
}

/** Each decision with the face that now stands where its own stood, or with none. */
function carriedOver(decisions, faces) {
  return decisions.map((decision) => {
    const near = faces.filter(({ box }) => overlap(box, decision.face.box) >= SAME_FACE_OVERLAP);
    return { ...decision, face: near.length === 1 ? near[0] : null };
  });
}

/** Intersection over union. */
function overlap(one, other) {
  const area = ({ left, top, right, bottom }) => Math.max(right - left, 0) * Math.max(bottom - top, 0);
  const shared = area({
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  });
  return shared / (area(one) + area(other) - shared);
}
