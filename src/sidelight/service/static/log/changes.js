// The log of changes: who enrolled, renamed, exported or erased someone, or changed a door or a setting.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { element, isolated, note } from "../shared/dom.js";
import { Pages, cell, listView, table } from "../shared/lists.js";
import { sentence, when } from "../shared/words.js";

export function changesView(root, { session, signal }) {
  const zone = session.settings.time_zone;
  const parts = listView(root, {
    title: "Changes",
    lead: `Who changed what, and when. Times are in ${zone}.`,
    empty: "Nothing has been changed yet.",
    tools: [button("Refresh", () => pages.restart())],
  });
  const rows = table(parts, ["Change", "Of", "When", "By"]);
  const pages = new Pages(rows, parts, signal, async (before, task) => {
    const { changes, next_before: next } = await call("GET", "changes", { query: { before }, signal: task });
    return { nodes: changes.map((change) => row(change, zone)), next };
  });
  parts.more.textContent = "Show older";
  pages.restart();
}

function row({ at, by, action, subject, erased, detail }, zone) {
  return element(
    "tr",
    {},
    cell(sentence(action)),
    cell([erased ? "An erased person" : subject && isolated(subject), detail && note(detail)]),
    cell(when(at, zone)),
    cell(isolated(by), "By"),
  );
}
