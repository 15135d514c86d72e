// The filters above the log and the daily summary.

import { attempt, button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { div, element } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { field, input, select } from "../shared/fields.js";
import { afterTyping } from "../shared/lists.js";
import { timeZoneSelect } from "../shared/time-zones.js";
import { OUTCOMES } from "../shared/words.js";

// People at a door are told only `refused`; the log has the cause in its place.
const LOGGED = Object.entries(OUTCOMES).filter(([outcome]) => outcome !== "refused");
const RESULTS = [
  ["", "Every outcome"],
  ["accepted", "Accepted"],
  ["not accepted", "Refused, for any cause"],
  ...LOGGED.map(([outcome, { label }]) => [outcome, label]),
];

/**
 * Puts the filters in `parts.tools`, and calls `changed` when one does. `csv` is the path of the download.
 * Returns a function that gives the filters as a query.
 */
export function addFilters(parts, { session, signal }, { csv, since: firstDay, outcomes, changed }) {
  const search = input("", { type: "search", placeholder: "Part of a name", ariaLabel: "Person" });
  const [since, until] = [input(firstDay, { type: "date" }), input("", { type: "date" })];
  const [door, key] = [select([["", "Every door"]]), select([["", "Every key"]])];
  const result = select(RESULTS);
  const zone = timeZoneSelect(session.settings.time_zone);
  const fields = div(
    "filter-fields",
    field("From", since),
    field("To", until),
    field("Door", door),
    field("Key", key),
    outcomes && field("Outcome", result),
    field("Time zone", zone),
  );

  function query() {
    const accepted = { accepted: true, "not accepted": false }[result.value];
    return {
      search: search.value.trim(),
      since: since.value,
      until: until.value,
      door: door.value,
      key_id: key.value,
      time_zone: zone.value,
      ...(accepted === undefined ? { outcome: result.value } : { accepted }),
    };
  }

  async function listChoices() {
    const list = (path) => call("GET", path, { signal });
    const [{ doors }, { keys }] = await Promise.all([list("doors"), list("keys"), zone.loaded]);
    door.append(...doors.map(({ name }) => new Option(name, name)));
    key.append(...keys.map(({ id, label }) => new Option(`${label} (#${id})`, id)));
  }

  const open = !matchMedia("(max-width: 46rem), (max-height: 30rem)").matches;
  parts.tools.append(
    search,
    button("Refresh", changed),
    button("Download CSV", () => download(csv, query())),
  );
  parts.tools.after(
    element("details", { className: "filters", open }, element("summary", {}, "Filters"), fields),
  );
  afterTyping(search, changed);
  fields.addEventListener("change", changed);
  attempt(parts.tools, listChoices);
  return query;
}
