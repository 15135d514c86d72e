// Tells an admin what a new installation needs next, and what is waiting for them.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { div, element, fill, link, note, warning } from "../shared/dom.js";
import { counted } from "../shared/words.js";

const DISMISSED = "sidelight-steps-dismissed";

export async function showNextSteps(root, session, signal) {
  const overview = await call("GET", "overview", { signal });
  const notices = waiting(overview, session).map((words) => warning(...words));
  fill(root, firstSteps(overview), ...notices);
}

function firstSteps({ people, groups, doors, kiosks, cameras }) {
  const steps = [
    [people, link("#enroll", "Enroll someone"), ", or ", link("#invitations", "invite them"), "."],
    [groups, link("#groups", "Put people in a group"), ", such as staff."],
    [doors, link("#doors", "Add a door"), " that allows the group."],
    [
      kiosks + cameras,
      link("#doors", "Pair a tablet"),
      " with it, or ",
      link("#cameras", "add a camera"),
      ".",
    ],
  ];
  if (people && (localStorage.getItem(DISMISSED) || steps.every(([done]) => done))) return null;

  const items = steps.map(([done, ...words]) =>
    element(
      "li",
      { className: done ? "done" : "" },
      element("span", {}, ...words, done && element("span", { className: "unseen" }, " Done.")),
    ),
  );
  const dismiss = () => {
    localStorage.setItem(DISMISSED, "yes");
    card.remove();
  };
  const card = element(
    "section",
    { className: "card stack tight", ariaLabel: "First steps" },
    div("spread", element("h2", {}, "First steps"), people && button("Hide", dismiss, "plain")),
    !people && note("Nobody is enrolled yet."),
    element("ol", { className: "steps" }, ...items),
  );
  return card;
}

function waiting(overview, { engine_notice: engineNotice }) {
  const { people_needing_photo: poor, invitations_waiting: invited, doors_allowing_nobody: shut } = overview;
  return [
    poor && [link("#needs-photo", counted(poor, "person needs", "people need")), " a new photo."],
    invited && [
      link("#invitations", counted(invited, "invitation waits", "invitations wait")),
      " for approval.",
    ],
    shut && [link("#doors", counted(shut, "door allows", "doors allow")), " nobody yet."],
    engineNotice && [engineNotice],
  ].filter(Boolean);
}
