// The views by their addresses, and the links to them.

import { camerasView } from "./cameras/cameras.js";
import { doorsView } from "./doors/doors.js";
import { enrollView } from "./enroll/enroll.js";
import { attemptsView } from "./log/attempts.js";
import { changesView } from "./log/changes.js";
import { daysView } from "./log/days.js";
import { groupsView } from "./people/groups.js";
import { invitationsView } from "./people/invitations.js";
import { peopleView } from "./people/people.js";
import { connectionsView } from "./settings/connections.js";
import { keysView } from "./settings/keys.js";
import { settingsView } from "./settings/settings.js";
import { link } from "./shared/dom.js";
import { tryView } from "./try/try.js";

const ROUTES = [
  { hash: "#try", section: "Try it", view: tryView },
  { hash: "#enroll", section: "Enroll", view: enrollView },
  { hash: "#people", section: "People", tab: "Everyone", view: peopleView },
  { hash: "#needs-photo", section: "People", view: peopleView, options: { needsPhoto: true } },
  { hash: "#groups", section: "People", tab: "Groups", view: groupsView },
  { hash: "#invitations", section: "People", tab: "Invitations", view: invitationsView },
  { hash: "#doors", section: "Doors", view: doorsView },
  { hash: "#cameras", section: "Cameras", view: camerasView },
  { hash: "#attempts", section: "Attempts", tab: "Log", view: attemptsView },
  { hash: "#days", section: "Attempts", tab: "Daily summary", view: daysView },
  { hash: "#changes", section: "Attempts", tab: "Changes", view: changesView },
  { hash: "#settings", section: "Settings", tab: "General", view: settingsView },
  { hash: "#keys", section: "Settings", tab: "Keys", view: keysView },
  { hash: "#connections", section: "Settings", tab: "Connections", view: connectionsView },
];

export function routeFor(hash) {
  return ROUTES.find((route) => route.hash === hash) ?? ROUTES[0];
}

function marked(anchor, current) {
  if (current) anchor.ariaCurrent = "page";
  return anchor;
}

export function sectionLinks(current) {
  const sections = Map.groupBy(ROUTES, ({ section }) => section);
  return [...sections].map(([section, [first]]) =>
    marked(link(first.hash, section), section === current.section),
  );
}

export function tabLinks(current) {
  const tabs = ROUTES.filter(({ section, tab }) => tab && section === current.section);
  return tabs.map((route) => marked(link(route.hash, route.tab), route === current));
}
