// Leads a person through the server's head-turn challenge. The server alone judges the frames.

import { call } from "./api.js";
import { frontPrompt, poses } from "./posing.js";
import { TURN_PROMPTS } from "./words.js";

// From the first frame; more than the server needs, so that a turn shown as done also shows depth.
const DEGREES = 19;
const UPLOAD_SECONDS = 3;

export async function runChallenge(viewfinder, signal) {
  viewfinder.ring({});
  const first = await waitFor(viewfinder, signal, frontPrompt, (face) => face.covers.includes("front"));
  const { id, turns, expires_in: seconds } = await call("POST", "challenges", { signal });
  const inTime = AbortSignal.any([signal, AbortSignal.timeout(1000 * (seconds - UPLOAD_SECONDS))]);
  const frames = [first.image];
  try {
    for (const [index, turn] of turns.entries()) {
      const prompt = `${index + 1} of ${turns.length}: ${TURN_PROMPTS[turn]}`;
      viewfinder.ring({ wanted: turn });
      viewfinder.prompt(prompt);
      const made = await waitFor(
        viewfinder,
        inTime,
        () => prompt,
        (face) => makes(turn, first.face, face),
      );
      frames.push(made.image);
    }
  } catch (error) {
    throw error.name === "TimeoutError"
      ? new Error("The head-turn check ran out of time. Start it again.")
      : error;
  }
  viewfinder.ring({ done: Object.keys(TURN_PROMPTS) });
  viewfinder.prompt("Checking…");
  return (await call("POST", "identify", { form: { challenge: id, image: frames }, signal })).decisions[0];
}

async function waitFor(viewfinder, signal, promptFor, reached) {
  for await (const pose of poses(viewfinder, signal)) {
    if (pose.steady && reached(pose.face)) return pose;
    viewfinder.prompt(promptFor(pose.face));
  }
}

function makes(turn, first, face) {
  const right = face.yaw - first.yaw;
  const up = face.pitch - first.pitch;
  const [along, across] = { left: [-right, up], right: [right, up], up: [up, right], down: [-up, right] }[
    turn
  ];
  return along >= Math.max(DEGREES, 1.5 * Math.abs(across));
}
