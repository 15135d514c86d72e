// The list of people, with search.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { coverageList } from "../shared/coverage.js";
import { div, element, link, note } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { input } from "../shared/fields.js";
import { photoCrop } from "../shared/images.js";
import { Pages, afterTyping, listView } from "../shared/lists.js";
import { counted } from "../shared/words.js";
import { showPerson } from "./person.js";
import { standingBadges } from "./rights.js";

const PAGE = 48;

export function peopleView(root, { session, signal, needsPhoto }) {
  const search = input("", { type: "search", placeholder: "Search by name", ariaLabel: "Search by name" });
  const exportAll = button("Export everyone", () => download("export"));
  const parts = listView(root, {
    title: needsPhoto ? "People who need a new photo" : "People",
    lead: "Loading…",
    tools: [search, exportAll, link("#enroll", "Enroll someone", "button primary")],
  });
  const list = parts.content.appendChild(element("ul", { className: "people loads" }));
  const pages = new Pages(list, parts, signal, load);

  async function load(from, task) {
    const [offset, words] = [from ?? 0, search.value.trim()];
    const query = { search: words, offset, limit: PAGE, needs_photo: needsPhoto };
    const { total, people } = await call("GET", "people", { query, signal: task });
    const found = words || needsPhoto;
    exportAll.disabled = !total && !found;
    parts.lead.textContent = `${total ? counted(total, "person", "people") : "Nobody"} ${found ? "found" : "enrolled"}`;
    return { nodes: people.map(card), next: offset + PAGE < total ? offset + PAGE : null };
  }

  function card(person) {
    const { name, photos, poor_photos: poor, coverage, portrait } = person;
    const opener = Object.assign(button(name, open), { dir: "auto" });
    const details = [
      opener,
      note(counted(photos, "photo"), poor && `, ${poor} too poor to count`),
      coverageList(coverage.covered, { compact: true }),
      div("badges", ...standingBadges(person)),
    ];
    const item = element("li", { className: "card" }, photoCrop(portrait), div("", ...details));

    async function open() {
      if (!(await showPerson(name, session))) return;
      const place = [...list.children].indexOf(item);
      await pages.refresh();
      const next = list.children[place] ?? list.lastChild;
      (next?.querySelector("button") ?? search).focus({ preventScroll: true });
    }
    return item;
  }

  parts.lead.role = "status";
  afterTyping(search, () => pages.restart());
  pages.restart();
}
