// The dialog that adds or changes a door.

import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { div, element } from "../shared/dom.js";
import { field, ifEdited, input, select } from "../shared/fields.js";
import { timeZoneSelect } from "../shared/time-zones.js";
import { LIVENESS } from "../shared/words.js";
import { rulesField } from "./rules.js";

const RATES = [
  ["", "The server's setting"],
  ...[2, 3, 4, 5, 6].map((power) => [Number(`1e-${power}`), `1 in ${(10 ** power).toLocaleString("en")}`]),
];
const METHODS = ["GET", "POST"].map((method) => [method, method]);

/** Without a `door`, it adds one. */
export async function editDoor(door, defaultZone) {
  const [{ groups }, zone] = await Promise.all([
    call("GET", "groups"),
    timeZoneSelect(door?.time_zone ?? defaultZone).loaded,
  ]);
  const name = input(door?.name, { required: true });
  const rules = rulesField(groups, door?.allow ?? []);
  const liveness = select(Object.entries(LIVENESS), door?.liveness ?? "required");
  const address = input(door?.unlock_url, {
    inputMode: "url",
    placeholder: "http://192.168.1.50/relay/0?turn=on",
  });
  const method = select(METHODS, door?.unlock_method);
  const [fpir, fmr] = [select(RATES, door?.fpir), select(RATES, door?.fmr)];

  function submit() {
    const json = {
      name: name.value.trim(),
      allow: rules.chosen(),
      time_zone: zone.value,
      liveness: liveness.value,
      fpir: Number(fpir.value) || null,
      fmr: Number(fmr.value) || null,
      ...ifEdited("unlock_url", address, door?.unlock_url),
      ...ifEdited("unlock_method", method, door?.unlock_method ?? "GET"),
    };
    return door
      ? call("PATCH", "door", { query: { name: door.name }, json })
      : call("POST", "doors", { json });
  }

  const rarely = div(
    "stack",
    field("A stranger may pass as anyone", fpir, "At a tablet or a camera. Rarer also refuses more members."),
    field("A stranger may pass as a named person", fmr, "When a program verifies a claimed name."),
    field("The relay expects", method),
  );
  return ask({
    title: door ? "Edit the door" : "Add a door",
    content: [
      field("Name", name),
      rules,
      field("Time zone", zone),
      field("Photos and screens", liveness),
      field(
        "Address that unlocks it",
        address,
        "Optional. It is called once for each person who is let in. Its secret parts are not shown again.",
      ),
      element("details", {}, element("summary", {}, "More settings"), rarely),
    ],
    action: "Save",
    submit,
  });
}
