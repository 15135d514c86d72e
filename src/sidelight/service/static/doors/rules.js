// The field for who may pass a door, and when. Each row is one group for one span of hours.

import { button } from "../shared/actions.js";
import { div, element, link, note } from "../shared/dom.js";
import { check, checkbox, checklist, input, named, select } from "../shared/fields.js";
import { sentence } from "../shared/words.js";
import { DAYS, readHours, writeHours } from "./hours.js";

const OFFICE_HOURS = { days: DAYS.slice(0, 5), from: "08:00", to: "18:00" };

/** The result's `chosen()` gives the rules as the server takes them. */
export function rulesField(groups, allow) {
  const rows = div("stack tight");
  const add = (group, span) => rows.appendChild(row(groups, group, span));
  for (const { group, hours } of allow)
    for (const span of hours ? readHours(hours) : [null]) add(group, span);

  const more = groups.length
    ? div(
        "",
        button("Allow a group", () => add().querySelector("select").focus()),
      )
    : note("A door allows groups, and there are none yet. ", link("#groups", "Make one"), ", now or later.");

  function chosen() {
    const byGroup = Map.groupBy(
      [...rows.children].map((each) => each.chosen()),
      ({ group }) => group,
    );
    return [...byGroup].map(([group, rules]) => {
      const spans = rules.map(({ span }) => span);
      return { group, hours: spans.includes(null) ? null : writeHours(spans) };
    });
  }
  const legend = element("legend", {}, "Who may enter");
  return Object.assign(element("fieldset", {}, legend, div("stack tight", rows, more)), { chosen });
}

/** A `span` of null is any time. */
function row(groups, name, span) {
  const group = select(named(groups), name, { ariaLabel: "Group" });
  const hours = typeof span === "string" ? textFields(span) : spanFields(span ?? OFFICE_HOURS);
  const always = checkbox(!span, { onchange: () => (hours.hidden = always.checked) });
  const remove = button("Remove", () => node.remove(), "plain");
  const node = div("rule stack tight", div("toolbar", group, check("At any time", always), remove), hours);
  hours.hidden = always.checked;
  const chosen = () => ({ group: group.value, span: always.checked ? null : hours.chosen() });
  return Object.assign(node, { chosen });
}

function textFields(text) {
  const box = input(text, { ariaLabel: "Hours" });
  return Object.assign(box, { chosen: () => box.value });
}

function spanFields(span) {
  const days = checklist(
    "Days",
    DAYS.map((day) => [day, sentence(day)]),
    span.days,
    "days",
  );
  const from = input(span.from, { type: "time", ariaLabel: "From" });
  const to = input(span.to, { type: "time", ariaLabel: "Until" });
  const overnight = note("Hours that end before they start run on past midnight.");

  function chosen() {
    if (!days.chosen().length || !from.value || !to.value) {
      throw new Error("For each group, choose the days and both times, or tick “At any time”.");
    }
    return { days: days.chosen(), from: from.value, to: to.value };
  }
  return Object.assign(div("stack tight", days, div("toolbar times", from, "to", to), overnight), { chosen });
}
