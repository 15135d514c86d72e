// The list of people, with search.

import { call, downloadExport } from "./api.js";
import { coverageList } from "./coverage.js";
import { crop } from "./crop.js";
import { Tasks, element, mount, pause, reportingTo } from "./dom.js";
import { showPerson } from "./person.js";
import { counted } from "./words.js";

const PAGE = 48;
const TYPING_PAUSE = 150;

export function peopleView(root, { signal }) {
  const parts = mount(root, "people-view");
  const attempt = (action) => reportingTo(parts.problem, action);
  const tasks = new Tasks(signal);

  async function load({ offset = 0, delay = 0 } = {}) {
    const task = tasks.next();
    await pause(delay);
    const search = parts.search.value.trim();
    const { total, people } = await call("GET", "people", {
      query: { search, offset, limit: PAGE },
      signal: task,
    });
    if (!offset) parts.list.replaceChildren();
    parts.list.append(...people.map(card));
    parts.more.hidden = parts.list.children.length >= total;
    parts.export.disabled = !total && !search;
    parts.count.textContent = `${total ? counted(total, "person", "people") : "Nobody"} ${search ? "found" : "enrolled"}`;
  }

  function card({ name, photos, coverage, portrait }) {
    const open = async () => {
      if (!(await showPerson(name))) return;
      parts.search.focus();
      await load();
    };
    const details = [
      element("button", { dir: "auto", onclick: attempt(open) }, name),
      element("p", { className: "quiet small" }, counted(photos, "photo")),
      coverageList(coverage.covered, { compact: true }),
    ];
    return element("li", { className: "card" }, crop(portrait), element("div", {}, ...details));
  }

  parts.search.addEventListener(
    "input",
    attempt(() => load({ delay: TYPING_PAUSE })),
  );
  parts.more.addEventListener(
    "click",
    attempt(() => load({ offset: parts.list.children.length })),
  );
  parts.export.addEventListener(
    "click",
    attempt(() => downloadExport()),
  );
  attempt(load)();
}
