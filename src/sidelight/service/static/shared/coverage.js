// Shows which angles and light sides some photos cover.

import { element, fromTemplate } from "./dom.js";

/** By the API's names, in the order in which enrollment asks for them. `look` is the person's own side. */
export const VIEWS = {
  front: { look: "front", label: "Front" },
  "turned right": { look: "left", label: "Left" },
  "turned left": { look: "right", label: "Right" },
  "looking up": { look: "up", label: "Up" },
  "looking down": { look: "down", label: "Down" },
  "light from the right": { look: "lit-left", label: "Light left" },
  "light from the left": { look: "lit-right", label: "Light right" },
};

export function coverageList(covered, { compact = false } = {}) {
  const items = Object.entries(VIEWS).map(([view, { look, label }]) => {
    const state = covered.includes(view) ? "covered" : "missing";
    const item = element(
      "li",
      { className: state },
      fromTemplate("face-icon"),
      element("span", { className: compact ? "unseen" : "" }, label),
      element("span", { className: "unseen" }, `: ${state}`),
    );
    item.dataset.look = look;
    return item;
  });
  return element(
    "ul",
    { className: compact ? "coverage compact" : "coverage", ariaLabel: "Coverage" },
    ...items,
  );
}
