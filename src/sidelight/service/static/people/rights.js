// A person's groups, last day and suspension.

import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { badge, isolated } from "../shared/dom.js";
import { checklist, field, input, named } from "../shared/fields.js";
import { day } from "../shared/words.js";

/** What keeps a person out, or will. */
export function standingBadges({ suspended, last_day: lastDay, needs_photo: needsPhoto }) {
  return [
    suspended && badge({ label: "Suspended", tone: "bad" }),
    lastDay && badge({ label: `Last day ${day(lastDay)}`, tone: "hint" }),
    needsPhoto && badge({ label: "Needs a new photo", tone: "hint" }),
  ].filter(Boolean);
}

export async function groupsField(ticked) {
  const { groups } = await call("GET", "groups");
  return checklist("Groups", named(groups), ticked);
}

/** `change` sends the new rights to the server. */
export async function editRights(person, change) {
  const groups = await groupsField(person.groups);
  const lastDay = input(person.last_day, { type: "date" });
  return ask({
    title: ["Access for ", isolated(person.name)],
    content: [
      groups.hidden ? "There are no groups yet. Make one under People, Groups." : groups,
      field("Last day", lastDay, "After this day they are let in nowhere. Leave it empty for no end."),
    ],
    action: "Save",
    submit: () => change({ groups: groups.chosen(), last_day: lastDay.value || null }),
  });
}
