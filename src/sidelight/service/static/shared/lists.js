// What the lists of an admin's views share: their frame, their cards and tables, and paging.

import { attempt, onClick } from "./actions.js";
import { div, element, fill, isolated, mount } from "./dom.js";
import { Tasks } from "./tasks.js";

/** A heading, a row of `tools`, and room for a list. */
export function listView(root, { title, lead, empty = "", tools = [] }) {
  const parts = mount(root, "list-view");
  parts.title.textContent = title;
  parts.lead.textContent = lead;
  parts.empty.textContent = empty;
  fill(parts.tools, ...tools);
  return parts;
}

/**
 * Shows the nodes that `load()` gives. Returns a function that wraps an action, so that the list is
 * loaded again after it.
 */
export function cardList(parts, load) {
  const list = element("ul", { className: "cards" });
  const refresh = async () => {
    parts.content.replaceChildren(fill(list, ...(await load())));
    parts.empty.hidden = list.children.length > 0;
    if (document.activeElement === document.body) parts.title.focus({ preventScroll: true });
  };
  showingProgress(parts.content, refresh);
  return (action) => async () => (await action()) && refresh();
}

export function showingProgress(node, work) {
  node.ariaBusy = "true";
  return attempt(node, work).finally(() => (node.ariaBusy = null));
}

export function card({ title, badges = [], details = [], actions = [] }) {
  const heading = div("heading", element("h2", {}, isolated(title)), ...badges);
  const parts = [div("stack tight", heading, ...details), div("actions", ...actions)];
  return element("li", { className: "card" }, ...parts);
}

export function section(title, ...content) {
  return element(
    "section",
    { className: "card stack", ariaLabel: title },
    element("h2", {}, title),
    ...content,
  );
}

/** Puts a table in the view, and returns its body. */
export function table(parts, headings) {
  const head = element("tr", {}, ...headings.map((heading) => element("th", {}, heading)));
  const body = element("tbody", { className: "loads" });
  parts.content.append(
    div("card flush", element("table", {}, element("thead", {}, head), body), parts.empty),
  );
  return body;
}

/** On a phone a table has no headings, so a cell that needs one carries it as its `label`. */
export function cell(content, label) {
  const node = element("td", {}, ...[content].flat());
  if (label) node.dataset.label = label;
  return node;
}

/** A list that grows by a page whenever `parts.more` is pressed. */
export class Pages {
  #list;
  #parts;
  #load;
  #tasks;
  #next = null;
  #count = 0;

  /** `load(from, signal)` gives `{nodes, next}`; `from` is null for the first page, and `next` after the last. */
  constructor(list, parts, signal, load) {
    this.#list = list;
    this.#parts = parts;
    this.#load = load;
    this.#tasks = new Tasks(signal);
    onClick(parts.more, () => this.#show(1, this.#next));
  }

  /** Goes back to the first page. Rows that no longer answer the question go, even if no new ones come. */
  restart() {
    const { more } = this.#parts;
    more.hidden = true;
    return showingProgress(this.#list, () =>
      this.#show(1, null).catch((error) => {
        if (error.status !== undefined) this.#list.replaceChildren();
        throw error;
      }),
    );
  }

  /** Loads again as many pages as are shown. */
  refresh() {
    return this.#show(this.#count, null);
  }

  async #show(pages, from) {
    const signal = this.#tasks.next();
    const nodes = [];
    let next = from;
    let loaded = 0;
    do {
      const page = await this.#load(next, signal);
      nodes.push(...page.nodes);
      next = page.next;
    } while (++loaded < pages && next !== null);

    if (from === null) this.#list.replaceChildren(...nodes);
    else this.#list.append(...nodes);
    this.#count = loaded + (from === null ? 0 : this.#count);
    this.#next = next;
    this.#parts.more.hidden = next === null;
    this.#parts.empty.hidden = this.#list.children.length > 0;
  }
}

const TYPING_PAUSE = 200;

/** Calls `work` once the person has stopped typing. */
export function afterTyping(control, work) {
  let timer;
  control.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(work, TYPING_PAUSE);
  });
}
