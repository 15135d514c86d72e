// One visit to a kiosk, from walking up to leaving. The server decides, and logs the visit once.

import { Abandoned, filmChallenge } from "../capture/challenge.js";
import { frames } from "../capture/frames.js";
import { poses } from "../capture/posing.js";
import { call, lockoutAsDecision } from "../shared/api.js";
import { pause } from "../shared/tasks.js";

const IDLE_PAUSE = 250;
const LONGEST_WAIT = 60_000;
const ANSWER_STAYS = 6000;
// One frame that misses the face does not end a visit.
const GONE_AFTER = 1000;

/** Returns when the visitor has left, or when nobody has come for a minute. */
export async function serveVisit(screen, { challenge, limits }, signal) {
  if (!(await someoneComes(screen, signal))) return;
  const visit = new Visit();
  if (challenge) {
    try {
      await visit.send(
        await filmChallenge(screen.viewfinder, limits, signal, { waitForFace: false }),
        signal,
      );
    } catch (error) {
      if (error instanceof Abandoned) return;
      throw error;
    }
    screen.answer(visit.decision);
  } else {
    screen.say("Hold still", "Checking…");
  }
  await accompany(screen, visit, signal);
}

async function someoneComes(screen, signal) {
  const until = Date.now() + LONGEST_WAIT;
  for await (const { face, problem, picture } of poses(screen.viewfinder, signal)) {
    if (!problem) return true;
    if (Date.now() > until) return false;
    if (face) {
      screen.viewfinder.mark([{ face }], picture);
      screen.say(problem === "Come closer" ? problem : "One at a time, please");
    } else {
      screen.invite();
      await pause(IDLE_PAUSE);
    }
  }
}

/** Sends frames until the visit is decided, and then for as long as they show the same person. */
async function accompany(screen, visit, signal) {
  let lastSeen = Date.now();
  const read = (image) => visit.send({ image }, signal);
  for await (const { picture, answer } of frames(screen.viewfinder, read, signal)) {
    const [face] = answer.faces;
    if (!face || answer.decision?.outcome === "too_small") {
      screen.viewfinder.wipe();
      if (Date.now() - lastSeen > GONE_AFTER) return screen.invite();
      continue;
    }
    lastSeen = Date.now();
    if (visit.overtaken) return screen.say("Hold still");
    screen.viewfinder.mark([{ face, accepted: visit.decision?.accepted }], picture);
    if (!visit.decision) screen.say("Hold still", answer.decision.advice ?? "Checking…");
    else if (Date.now() - visit.decidedAt < ANSWER_STAYS) screen.answer(visit.decision);
    else screen.say("Next, please", "To try again, step away and come back.");
  }
}

class Visit {
  #id;
  #lockedOut = false;
  /** Null until the server has decided. */
  decision = null;
  decidedAt;
  /** Whether another face has taken the place of the one that was decided. */
  overtaken = false;

  async send(form, signal) {
    const post = (path, fields) => call("POST", path, { form: fields, signal, changes: false });
    // While a door is slowed the server follows nobody, and every further visit would be refused too.
    if (this.#lockedOut) return post("detect", form);
    try {
      const answer = await post("visits", { ...form, visit: this.#id });
      this.#take(answer);
      return answer;
    } catch (error) {
      this.#decide(lockoutAsDecision(error));
      this.#lockedOut = true;
      return post("detect", { image: [form.image].flat().at(-1) });
    }
  }

  #take({ visit, done, decision, faces }) {
    const another = visit !== this.#id;
    if (done && (another || !this.decision)) this.#decide(decision);
    else if (this.decision && another && faces.length) this.overtaken = true;
    this.#id = visit ?? this.#id;
  }

  #decide(decision) {
    this.decision = decision;
    this.decidedAt = Date.now();
  }
}
