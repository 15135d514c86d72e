// Invitations: making their links, and approving the photos that come back.

import { enrollOrAsk } from "../enroll/doubts.js";
import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { badge, div, isolated, note } from "../shared/dom.js";
import { field, input } from "../shared/fields.js";
import { handOver } from "../shared/handover.js";
import { crop } from "../shared/images.js";
import { card, cardList, listView } from "../shared/lists.js";
import { counted, when } from "../shared/words.js";
import { groupsField } from "./rights.js";
import { findPerson } from "./search.js";

export function invitationsView(root, { session, signal }) {
  const time = (moment) => when(moment, session.settings.time_zone);
  const parts = listView(root, {
    title: "Invitations",
    lead: "People enroll on their own phone, and count once you approve their photos.",
    empty: "No invitation is open.",
  });
  const load = async () => (await call("GET", "invitations", { signal })).invitations.map(invitationCard);
  const changing = cardList(parts, load);
  parts.tools.append(
    button("Invite someone", changing(invite), "primary"),
    button(
      "Refresh",
      changing(() => true),
    ),
  );

  function invitationCard(invitation) {
    const { id, person, groups, state, photos } = invitation;
    const waiting = state === "waiting";
    const faces = photos.map((index) => crop(`invitations/${id}/photos/${index}`, "A photo that was sent"));
    return card({
      title: person,
      badges: [badge(waiting ? { label: "Waits for approval", tone: "hint" } : { label: "Not yet used" })],
      details: [
        waiting && div("faces", ...faces),
        waiting && note(`Agreed on ${time(invitation.submitted_at)}: ${invitation.consent_statement}`),
        groups.length && note(`Will join ${groups.join(", ")}.`),
        note(`Expires on ${time(invitation.expires_at)}.`),
      ],
      actions: [
        waiting &&
          button(
            "Approve",
            changing(() => approve(invitation)),
            "primary",
          ),
        button(
          waiting ? "Decline" : "Withdraw",
          changing(() => withdraw(invitation)),
          "danger",
        ),
      ],
    });
  }

  async function invite() {
    const person = input("", { required: true, maxLength: 200 });
    const days = input(7, { type: "number", min: 1, max: 30, required: true });
    const groups = await groupsField();
    const json = () => ({ person: person.value.trim(), days: days.valueAsNumber, groups: groups.chosen() });
    const made = await ask({
      title: "Invite someone",
      content: [field("Name", person), groups, field("Days until the link expires", days)],
      action: "Make the link",
      submit: () => call("POST", "invitations", { json: json() }),
    });
    if (!made) return false;
    const { invitation, url, qr, warning } = made;
    return handOver({
      title: ["The link for ", isolated(invitation.person)],
      explanation: `Send it to them now, as it is not shown again. It works once, until ${time(invitation.expires_at)}.`,
      label: "Link",
      text: url,
      qr,
      warning,
    });
  }
}

async function approve({ id, person }) {
  const enroll = (json) => call("POST", `invitations/${id}/approve`, { json });
  const answer = await enrollOrAsk(enroll, person, { isNew: !(await findPerson(person)) });
  await ask({
    title: [isolated(answer.person), " is enrolled"],
    content: [
      `Saved ${counted(answer.added.length, "photo")}.`,
      ...answer.skipped.map(({ reason }) => `Left out: ${reason}`),
    ],
    dismiss: "Done",
  });
  return true;
}

function withdraw({ id, person, state }) {
  const [action, consequence] =
    state === "waiting" ? ["Decline", "The photos are erased."] : ["Withdraw", "The link stops working."];
  return ask({
    title: [`${action} the invitation for `, isolated(person), "?"],
    content: [consequence],
    action,
    danger: true,
    submit: () => call("DELETE", `invitations/${id}`),
  });
}
