// Leads a person through the server's head-turn challenge. The server alone judges the frames.

import { call } from "./api.js";
import { poses } from "./posing.js";
import { TURN_PROMPTS } from "./words.js";

// Degrees from the first frame; more than the server needs, so that a turn shown as done also counts there.
const YAW = 20;
const PITCH = 13;
const UPLOAD_SECONDS = 3;

export async function runChallenge(viewfinder, signal) {
  const first = await waitFor(viewfinder, signal, "Look straight at the camera", undefined, ({ face }) =>
    face.covers.includes("front"),
  );
  const { id, turns, expires_in: seconds } = await call("POST", "challenges", { signal });
  const inTime = AbortSignal.any([signal, AbortSignal.timeout(1000 * (seconds - UPLOAD_SECONDS))]);
  const frames = [first.image];
  try {
    for (const [index, turn] of turns.entries()) {
      const prompt = `${index + 1} of ${turns.length}: ${TURN_PROMPTS[turn]}`;
      const made = await waitFor(viewfinder, inTime, prompt, turn, ({ face }) => makes(turn, first.face, face));
      frames.push(made.image);
    }
  } catch (error) {
    throw error.name === "TimeoutError" ? new Error("The head-turn check ran out of time. Start it again.") : error;
  }
  viewfinder.ring({ done: Object.keys(TURN_PROMPTS) });
  viewfinder.prompt("Checking…");
  return (await call("POST", "identify", { form: { challenge: id, image: frames }, signal })).decisions[0];
}

async function waitFor(viewfinder, signal, prompt, wanted, reached) {
  viewfinder.ring({ wanted });
  viewfinder.prompt(prompt);
  for await (const pose of poses(viewfinder, signal)) {
    if (pose.steady && reached(pose)) return pose;
    viewfinder.prompt(prompt);
  }
}

function makes(turn, first, face) {
  const right = (face.yaw - first.yaw) / YAW;
  const up = (face.pitch - first.pitch) / PITCH;
  const [along, across] = { left: [-right, up], right: [right, up], up: [up, right], down: [-up, right] }[turn];
  return along >= Math.max(1, 1.3 * Math.abs(across));
}
