// The attempt log.

import { attempt } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { badge, element, isolated, note } from "../shared/dom.js";
import { Pages, cell, listView, table } from "../shared/lists.js";
import { outcomeInWords, scoreInFigures, when } from "../shared/words.js";
import { addFilters } from "./filters.js";
import { showLockouts } from "./lockouts.js";

const UNLOCKS = {
  sent: { label: "Unlocked", tone: "good" },
  failed: { label: "Unlock failed", tone: "bad" },
  unknown: { label: "Unlock not confirmed", tone: "hint" },
};

export function attemptsView(root, context) {
  const { signal } = context;
  const parts = listView(root, {
    title: "Attempts",
    lead: "Who was checked, where, and how it ended. The log holds no pictures.",
    empty: "No attempts to show.",
  });
  const query = addFilters(parts, context, { csv: "attempts.csv", outcomes: true, changed: refresh });
  const lockouts = parts.content.appendChild(
    element("ul", { className: "stack tight", ariaLabel: "Failed attempts" }),
  );
  const rows = table(parts, ["Person", "Outcome", "When", "Where", "Score", "Liveness"]);
  const pages = new Pages(rows, parts, signal, async (before, task) => {
    const page = await call("GET", "attempts", { query: { ...query(), before }, signal: task });
    return { nodes: page.attempts.map((each) => row(each, page.time_zone)), next: page.next_before };
  });

  function refresh() {
    return Promise.all([
      pages.restart(),
      attempt(lockouts, () => showLockouts(lockouts, query().time_zone, signal)),
    ]);
  }

  parts.more.textContent = "Show older";
  refresh();
}

function row(logged, zone) {
  const { at, door, person, erased, outcome, score, live, tries, unlock, unlock_error: unlockError } = logged;
  const nobody = element("span", { className: "quiet" }, erased ? "An erased person" : "—");
  return element(
    "tr",
    {},
    cell(person ? isolated(person) : nobody),
    cell([
      badge(outcomeInWords(outcome)),
      " ",
      unlock && badge(UNLOCKS[unlock]),
      unlockError && note(unlockError),
    ]),
    cell(when(at, zone)),
    cell([door && element("p", {}, isolated(door)), source(logged)]),
    cell([score === null ? "—" : scoreInFigures(score), tries > 1 && note(`${tries} tries`)], "Score"),
    cell(live === null ? "not checked" : live ? "passed" : "failed", "Liveness"),
  );
}

/** The key's number tells two keys with one label apart. */
function source({ camera, key, key_id: keyId, action }) {
  const name = camera ?? (key && `${key} #${keyId}`);
  return note(name && isolated(name), name && " · ", action);
}
