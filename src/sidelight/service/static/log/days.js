// Each person's first and last time of each day, for a time clock.

import { call } from "../shared/api.js";
import { element, isolated } from "../shared/dom.js";
import { Pages, cell, listView, table } from "../shared/lists.js";
import { day, timeOfDay } from "../shared/words.js";
import { addFilters } from "./filters.js";

const FIRST_SHOWN = 7 * 24 * 3600 * 1000;
const PAGE = 200;

export function daysView(root, context) {
  const parts = listView(root, {
    title: "Daily summary",
    lead: "When each person was first and last accepted on each day.",
    empty: "Nobody was accepted on these days.",
  });
  const since = new Date(Date.now() - FIRST_SHOWN).toISOString().slice(0, 10);
  const query = addFilters(parts, context, { csv: "days.csv", since, changed: () => pages.restart() });
  const rows = table(parts, ["Person", "Day", "First", "Last", "Between them"]);
  let summary;
  const pages = new Pages(rows, parts, context.signal, async (from, signal) => {
    if (from === null) summary = await call("GET", "days", { query: query(), signal });
    const newestFirst = summary.days.toSorted((one, other) => other.day.localeCompare(one.day));
    const end = from + PAGE;
    const nodes = newestFirst.slice(from, end).map((each) => row(each, summary.time_zone));
    return { nodes, next: end < newestFirst.length ? end : null };
  });
  pages.restart();
}

function row({ person, day: date, first, last }, zone) {
  const minutes = Math.floor((new Date(last) - new Date(first)) / 60_000);
  return element(
    "tr",
    {},
    cell(person ? isolated(person) : "An erased person"),
    cell(day(date)),
    cell(timeOfDay(first, zone), "First"),
    cell(timeOfDay(last, zone), "Last"),
    cell(`${Math.floor(minutes / 60)} h ${minutes % 60} min`),
  );
}
