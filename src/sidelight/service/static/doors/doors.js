// Doors, and the tablets that are paired with them.

import { revokeKey } from "../settings/keys.js";
import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { div, element, facts, isolated, warning } from "../shared/dom.js";
import { field, input } from "../shared/fields.js";
import { handOver } from "../shared/handover.js";
import { card, cardList, listView } from "../shared/lists.js";
import { LIVENESS, timeOfDay } from "../shared/words.js";
import { editDoor } from "./door-form.js";
import { hoursInWords } from "./hours.js";

export function doorsView(root, { session, signal }) {
  const parts = listView(root, {
    title: "Doors",
    lead: "A door says who may enter and when. A tablet, a camera or a key then checks faces for it.",
    empty: "There are no doors yet.",
  });
  const changing = cardList(parts, async () => {
    const [{ doors }, { keys }] = await Promise.all(
      ["doors", "keys"].map((path) => call("GET", path, { signal })),
    );
    const tablets = keys.filter((key) => key.role === "kiosk" && !key.revoked_at);
    return doors.map((door) =>
      doorCard(
        door,
        tablets.filter((key) => key.door === door.name),
      ),
    );
  });
  const edit = (door) => changing(() => editDoor(door, session.settings.time_zone));
  parts.tools.append(button("Add a door", edit(), "primary"));

  function doorCard(door, tablets) {
    const rule = ({ group, hours }) => element("p", {}, isolated(group), `: ${hoursInWords(hours)}`);
    const tablet = (key) =>
      div(
        "spread",
        isolated(key.label),
        button(
          "Unpair",
          changing(() => revokeKey(key)),
          "plain",
        ),
      );
    return card({
      title: door.name,
      details: [
        facts({
          Allows: door.allow.length ? door.allow.map(rule) : "Nobody yet",
          "Time zone": door.time_zone,
          Liveness: LIVENESS[door.liveness],
          Unlocks: door.unlock_url ?? "Nothing: it only answers and logs",
          Tablets: tablets.length ? tablets.map(tablet) : "None",
        }),
        warning(door.warning),
      ],
      actions: [
        button(
          "Pair a tablet",
          changing(() => pair(door)),
        ),
        button("Edit", edit(door)),
        button(
          "Delete",
          changing(() => remove(door)),
          "danger",
        ),
      ],
    });
  }

  async function pair({ name }) {
    const label = input(`${name} tablet`, { required: true });
    const made = await ask({
      title: ["Pair a tablet with ", isolated(name)],
      content: [field("The tablet's name in the log", label)],
      action: "Show the code",
      submit: () => call("POST", "kiosk-links", { json: { door: name, label: label.value.trim() } }),
    });
    if (!made) return false;
    const until = timeOfDay(made.expires_at, session.settings.time_zone);
    return handOver({
      ...made,
      title: "Scan this with the tablet",
      explanation: `Or open the link on it. It works once, until ${until}. The browser that opens it is signed out, and from then on shows only the kiosk.`,
      label: "Link",
      text: made.url,
    });
  }
}

function remove({ name }) {
  return ask({
    title: ["Delete ", isolated(name), "?"],
    content: [
      "Its tablets and keys stop working, and its cameras let nobody in. Its attempts stay in the log.",
    ],
    action: "Delete",
    danger: true,
    submit: () => call("DELETE", "door", { query: { name } }),
  });
}
