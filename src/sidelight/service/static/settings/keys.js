// Keys for programs. The page makes no admin keys, so a stolen sign-in cannot turn itself into one.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { badge, div, facts, isolated } from "../shared/dom.js";
import { field, input, named, select } from "../shared/fields.js";
import { handOver } from "../shared/handover.js";
import { card, cardList, listView } from "../shared/lists.js";
import { LIVENESS, sentence, when } from "../shared/words.js";

const ROLES = [
  ["client", "Verify and identify faces"],
  ["metrics", "Read the metrics only"],
];

export function keysView(root, { session, signal }) {
  const parts = listView(root, {
    title: "Keys",
    lead: "A key lets a program call the API. Admin keys are made and revoked on the command line only.",
  });
  const changing = cardList(parts, async () => {
    const { keys } = await call("GET", "keys", { signal });
    return keys.toSorted((one, other) => Boolean(one.revoked_at) - Boolean(other.revoked_at)).map(keyCard);
  });
  parts.tools.append(button("New key", changing(create), "primary"));

  function keyCard(key) {
    const time = (moment) => moment && when(moment, session.settings.time_zone);
    const changeable = key.role !== "admin" && !key.revoked_at;
    return card({
      title: key.label,
      badges: [
        badge({ label: sentence(key.role) }),
        key.revoked_at && badge({ label: "Revoked", tone: "bad" }),
      ],
      details: [
        facts({
          Number: `#${key.id}`,
          Door: key.door,
          Liveness: LIVENESS[key.liveness],
          Made: time(key.created_at),
          Revoked: time(key.revoked_at),
        }),
      ],
      actions: [
        changeable &&
          button(
            "Edit",
            changing(() => edit(key)),
          ),
        changeable &&
          button(
            "Revoke",
            changing(() => revokeKey(key)),
            "danger",
          ),
      ],
    });
  }
}

/** The fields that a new key and an old one share. `read()` gives their values. */
async function keyFields(key = {}) {
  const { doors } = await call("GET", "doors");
  const label = input(key.label, { required: true });
  const door = select(named(doors, key.role === "kiosk" ? null : "None: accept anyone enrolled"), key.door);
  const liveness = select(
    [["", "The door's setting, or where possible"], ...Object.entries(LIVENESS)],
    key.liveness,
  );
  const rate = input(key.rate_limit, { type: "number", min: 0, step: "any", placeholder: "The default" });
  const forFaces = div(
    "stack",
    field("Door", door),
    field("Photos and screens", liveness, "At a door, a key can only be stricter than the door."),
  );
  forFaces.hidden = key.role === "metrics";
  const read = () => ({
    label: label.value.trim(),
    ...(rate.value && { rate_limit: rate.valueAsNumber }),
    ...(!forFaces.hidden && { door: door.value || null, liveness: liveness.value || null }),
  });
  return { first: field("Label", label), forFaces, last: field("Tries a second", rate), read };
}

async function create() {
  const { first, forFaces, last, read } = await keyFields();
  const role = select(ROLES, null, { onchange: () => (forFaces.hidden = role.value === "metrics") });
  const made = await ask({
    title: "New key",
    content: [first, field("It may", role), forFaces, last],
    action: "Make the key",
    submit: () => call("POST", "keys", { json: { ...read(), role: role.value } }),
  });
  if (!made) return false;
  return handOver({
    title: ["The key for ", isolated(made.key.label)],
    explanation: "Copy it now, as it is not shown again. A program sends it in the header x-api-key.",
    label: "Key",
    text: made.secret,
  });
}

async function edit(key) {
  const { first, forFaces, last, read } = await keyFields(key);
  const submit = () => call("PATCH", `keys/${key.id}`, { json: read() });
  return ask({ title: "Edit the key", content: [first, forFaces, last], action: "Save", submit });
}

export function revokeKey({ id, label, role }) {
  const [action, consequence] =
    role === "kiosk"
      ? ["Unpair", "The tablet stops at once. It can be paired again with a new code."]
      : ["Revoke", "Programs that use this key stop working at once. This cannot be undone."];
  return ask({
    title: [`${action} `, isolated(label), "?"],
    content: [consequence],
    action,
    danger: true,
    submit: () => call("DELETE", `keys/${id}`),
  });
}
