// Groups of people, which doors allow.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { div, element, fill, isolated, note } from "../shared/dom.js";
import { check, checkbox, field, input } from "../shared/fields.js";
import { afterTyping, card, cardList, listView, showingProgress } from "../shared/lists.js";
import { Tasks } from "../shared/tasks.js";
import { counted } from "../shared/words.js";

const NAMES_SHOWN = 12;
const PEOPLE_LISTED = 200;

export function groupsView(root, { signal }) {
  const parts = listView(root, {
    title: "Groups",
    lead: "A door allows groups. Someone who is in no group gets through no door.",
    empty: "There are no groups yet.",
  });
  const changing = cardList(parts, async () =>
    (await call("GET", "groups", { signal })).groups.map(groupCard),
  );
  parts.tools.append(
    button(
      "New group",
      changing(() => edit()),
      "primary",
    ),
  );

  function groupCard(group) {
    const { name, members } = group;
    const rest = members.length > NAMES_SHOWN && ` and ${members.length - NAMES_SHOWN} more`;
    return card({
      title: name,
      details: [
        element("p", {}, members.length ? counted(members.length, "member") : "No members"),
        note(members.slice(0, NAMES_SHOWN).join(", "), rest),
      ],
      actions: [
        button(
          "Edit",
          changing(() => edit(group)),
        ),
        button(
          "Delete",
          changing(() => remove(group)),
          "danger",
        ),
      ],
    });
  }

  function edit(group) {
    const before = new Set(group?.members);
    const members = new Set(before);
    const name = input(group?.name, { required: true });
    const submit = () => {
      const json = { name: name.value.trim() };
      if (!group) return call("POST", "groups", { json: { ...json, members: [...members] } });
      // Only the differences are sent, so that another admin's changes are kept.
      json.add = [...members].filter((member) => !before.has(member));
      json.remove = [...before].filter((member) => !members.has(member));
      return call("PATCH", "group", { query: { name: group.name }, json });
    };
    const content = [field("Name", name), memberPicker(members, signal)];
    return ask({ title: group ? "Edit the group" : "New group", content, action: "Save", submit });
  }
}

function remove({ name }) {
  return ask({
    title: ["Delete ", isolated(name), "?"],
    content: ["Its members stay enrolled, but the doors that allow this group no longer let them in."],
    action: "Delete",
    danger: true,
    submit: () => call("DELETE", "group", { query: { name } }),
  });
}

/** Ticking a name changes `members`. */
function memberPicker(members, signal) {
  const search = input("", { type: "search", placeholder: "Search by name" });
  const list = div("checklist scrolls loads");
  const tasks = new Tasks(signal);

  function row({ name }) {
    const onchange = ({ target }) => (target.checked ? members.add(name) : members.delete(name));
    return check(name, checkbox(members.has(name), { onchange }));
  }

  async function load() {
    const query = { search: search.value.trim(), limit: PEOPLE_LISTED };
    const { people, total } = await call("GET", "people", { query, signal: tasks.next() });
    const rest = total > people.length && note(`Search to find the other ${total - people.length}.`);
    fill(list, ...people.map(row), total ? rest : note("Nobody found."));
  }

  afterTyping(search, () => showingProgress(list, load));
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  // Once the dialog holds the list, a failure has a place to show.
  queueMicrotask(() => showingProgress(list, load));
  return div("stack tight", field("Members", search), list);
}
