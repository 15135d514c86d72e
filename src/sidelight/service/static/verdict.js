// The card that puts a decision into words.

import { mount, setText } from "./dom.js";
import { OUTCOMES, angleInWords, counted, lightInWords, oddsInWords, scoreInFigures } from "./words.js";

const HEADLINES = { not_live: "The check failed", no_face: "Nobody in view", several_faces: "One at a time" };
const NOBODY = { outcome: "no_face", advice: "Face the camera, in good light." };

export class Verdict {
  #parts;

  constructor(root) {
    this.#parts = mount(root, "verdict");
  }

  wait(headline, advice) {
    this.#render({ headline, advice });
  }

  /** The first decision, which is the largest face's, in full; the others by name. */
  show([main = NOBODY, ...others]) {
    const headline = main.person ?? HEADLINES[main.outcome] ?? "Not recognised";
    this.#render({ ...main, headline, others });
  }

  #render({ headline, outcome, accepted = false, advice, score, threshold, face, liveness, others = [] }) {
    const parts = this.#parts;
    setText(parts.outcome, OUTCOMES[outcome]?.label);
    parts.outcome.className = `badge ${OUTCOMES[outcome]?.tone ?? ""}`;
    setText(parts.headline, headline);
    setText(parts.advice, advice);
    setText(parts.others, othersInWords(others));

    parts.scored.hidden = typeof score !== "number";
    if (!parts.scored.hidden) {
      setText(parts.odds, oddsInWords(score));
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

function livenessInWords({ checked, passed }) {
  if (!checked) return "Not checked";
  return passed ? "Passed the head-turn check" : "Failed the head-turn check";
}

function othersInWords(others) {
  const names = others.map(({ person }) => person).filter(Boolean);
  const strangers = others.length - names.length;
  if (strangers) names.push(counted(strangers, "unknown face"));
  return names.length ? `Also in view: ${names.join(", ")}` : "";
}
