// The card that puts a decision into words.

import { thumbnail } from "../capture/pictures.js";
import { badge, element, fill, isolated, mount, setText } from "../shared/dom.js";
import {
  adviceFor,
  angleInWords,
  lightInWords,
  oddsInWords,
  outcomeInWords,
  scoreInFigures,
} from "../shared/words.js";

const NOBODY = { outcome: "no_face", advice: "Face the camera, in good light." };

export class Verdict {
  #root;
  #parts;

  constructor(root) {
    this.#root = root;
    this.#parts = mount(root, "verdict");
  }

  /** Takes the decision away. */
  wait(headline, advice, { working = false } = {}) {
    this.#render({ headline, advice });
    this.#root.ariaBusy = working ? "true" : null;
  }

  /** The first decision in full, and the others in brief. Each has its face from `picture` beside it. */
  show([main = NOBODY, ...others], picture) {
    const { headline, ...outcome } = outcomeInWords(main.outcome);
    const portrait = ({ face }) => face && picture && thumbnail(picture, face);
    this.#root.ariaBusy = null;
    this.#render({
      ...main,
      outcome,
      headline: main.accepted ? main.person : headline,
      advice: adviceFor(main),
      portrait: portrait(main),
      others: others.map((other) => element("li", {}, portrait(other), inBrief(other))),
    });
  }

  #render({ headline, outcome, advice, portrait, others = [], accepted, score, threshold, face, liveness }) {
    const parts = this.#parts;
    setText(parts.outcome, outcome?.label);
    parts.outcome.className = `badge ${outcome?.tone ?? ""}`;
    setText(parts.headline, headline);
    setText(parts.advice, advice);
    fill(parts.portrait, portrait);
    fill(parts.others, ...others);

    // A face that scored well and was refused for another reason must not get a full bar.
    parts.scored.hidden = typeof score !== "number" || (!accepted && score >= threshold);
    if (!parts.scored.hidden) {
      setText(parts.odds, accepted ? oddsInWords(score) : "Not close enough to anyone who is enrolled.");
      setText(parts.score, `Score ${scoreInFigures(score)}`);
      setText(parts.threshold, `${threshold.toFixed(1)} needed`);
      parts.meter.classList.toggle("accepted", accepted);
      parts.meter.style.setProperty("--filled", Math.min(score / (2 * threshold), 1));
    }

    parts.facts.hidden = !face;
    if (face) {
      setText(parts.angle, angleInWords(face));
      setText(parts.light, lightInWords(face.light));
      setText(parts.liveness, livenessInWords(liveness));
    }
  }
}

function inBrief({ accepted, person, outcome }) {
  const words = outcomeInWords(outcome);
  const who = accepted ? isolated(person) : "another face";
  return element("span", {}, "Also in view: ", who, " ", badge(words));
}

function livenessInWords({ checked, passed, reason, byTurns }) {
  // The rest of a reason is a remedy for the admin, which Doors shows.
  if (!checked) return `Not checked. ${reason?.split(/(?<=\.) /)[0] ?? ""}`;
  if (byTurns) return passed ? "Passed the head-turn check" : "Failed the head-turn check";
  return passed ? "Checked: not a photo or a screen" : "Checked, and failed";
}
