// Leads a person through the server's head-turn challenge. The server alone judges, so it gets what the
// head really did, wrong turns included.

import { call } from "../shared/api.js";
import { TURN_PROMPTS, degreesBetween, frontPrompt, poses, progress, turnHint } from "./posing.js";

// From the first frame; more than the server needs, so that a turn shown as done also shows depth.
const DEGREES = 19;
const UPLOAD_SECONDS = 8;
const STUCK_SECONDS = 3;
// A far turn can hide a face for a frame or two. After more, it may be somebody else who goes on.
const EMPTY_FRAMES = 4;

/** The check ended through no fault of the person's, and nothing was sent. */
export class Abandoned extends Error {}

/** Resolves with the form to send: the challenge's id and its frames. */
export async function filmChallenge(viewfinder, limits, signal, { waitForFace = true } = {}) {
  let interrupted = false;
  const stream = poses(viewfinder, signal, { missed: () => (interrupted = true) });
  const next = whileInView(stream);
  try {
    const first = await faceTheCamera(viewfinder, () => next({ patient: waitForFace }));
    const { id, turns, expires_in: seconds } = await call("POST", "challenges", { signal, changes: false });
    const allowed = (seconds - UPLOAD_SECONDS) / turns.length;
    const seen = [first];
    for (const [index, turn] of turns.entries()) {
      const prompt = `${index + 1} of ${turns.length}: ${TURN_PROMPTS[turn]}`;
      interrupted = false;
      if (await filmTurn(viewfinder, next, seen, { turn, prompt, allowed })) continue;
      if (interrupted)
        throw new Abandoned("The server was out of reach, so the check ended. Start it again.");
      break;
    }
    viewfinder.wipe();
    viewfinder.prompt("Checking…");
    return { challenge: id, image: thinned(seen, limits.images).map(({ image }) => image) };
  } finally {
    await stream.return();
  }
}

function whileInView(stream) {
  let empty = 0;
  return async ({ patient } = {}) => {
    const { value: pose } = await stream.next();
    empty = pose.face ? 0 : empty + 1;
    if (empty < EMPTY_FRAMES || patient) return pose;
    throw new Abandoned("The face left the picture, so the check ended. Start it again, and stay in view.");
  };
}

async function faceTheCamera(viewfinder, next) {
  for (;;) {
    const { image, face, problem, steady } = await next();
    if (steady && face.covers.includes("front")) return { image, face };
    viewfinder.ring({});
    viewfinder.prompt(problem || frontPrompt(face));
  }
}

/** Adds every frame with a face to `seen`, and says whether the turn was made in time. */
async function filmTurn(viewfinder, next, seen, { turn, prompt, allowed }) {
  const start = seen[0].face;
  const asked = Date.now();
  let hint;
  for (let waited = 0; waited < allowed; waited = (Date.now() - asked) / 1000) {
    viewfinder.ring({ wanted: turn });
    viewfinder.prompt(prompt, hint);
    viewfinder.countdown(Math.ceil(allowed - waited));
    const { image, face, problem, steady } = await next();
    if (face) seen.push({ image, face });
    if (steady && makes(turn, start, face)) return true;
    hint = problem || turnHint(turn, start, face, waited > STUCK_SECONDS);
  }
  return false;
}

function makes(turn, start, face) {
  const { along, across } = progress(turn, start, face);
  return along >= Math.max(DEGREES, 1.5 * across);
}

/**
 * At most `limit` frames that trace the same path, whatever was asked for. The frame that goes is always
 * the one most nearly on the way between its neighbours, so the furthest point of each movement stays.
 */
export function thinned(seen, limit) {
  const kept = [...seen];
  const apart = (one, other) => degreesBetween(kept[one].face, kept[other].face);
  while (kept.length > limit) {
    const detours = kept
      .slice(2)
      .map((_, at) => apart(at, at + 1) + apart(at + 1, at + 2) - apart(at, at + 2));
    kept.splice(1 + detours.indexOf(Math.min(...detours)), 1);
  }
  return kept;
}
