// The time zone, the consent statement, how long data is kept, and what the service runs on.

import { attempt, onSubmit } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { insist } from "../shared/dialogs.js";
import { div, element, facts, note, warning } from "../shared/dom.js";
import { field, input } from "../shared/fields.js";
import { listView, section } from "../shared/lists.js";
import { timeZoneSelect } from "../shared/time-zones.js";
import { counted } from "../shared/words.js";

export function settingsView(root, { session }) {
  const parts = listView(root, { title: "Settings", lead: "These hold for every door, camera and replica." });
  const { settings } = session;
  const zone = timeZoneSelect(settings.time_zone);
  const statement = element("textarea", { rows: 4, required: true, value: settings.consent_statement });
  const days = (value) => input(value, { type: "number", min: 0, step: "any", placeholder: "For ever" });
  const [logDays, faceDays] = [days(settings.log_retention_days), days(settings.face_retention_days)];
  const period = (control) => (control.value ? control.valueAsNumber : null);

  /** Only what was edited is sent, so that what was set elsewhere meanwhile is kept. */
  function form(title, fields, read) {
    const saved = element("span", { className: "quiet", role: "status" });
    const save = element("button", { type: "submit", className: "primary" }, "Save");
    const node = element(
      "form",
      { className: "stack", oninput: () => saved.replaceChildren() },
      element("fieldset", { className: "stack" }, ...fields),
      div("actions", save, saved),
      element("p", { className: "notice", role: "alert" }),
    );
    onSubmit(node, async () => {
      const edited = Object.entries(read()).filter(([name, value]) => value !== settings[name]);
      Object.assign(settings, await store(Object.fromEntries(edited)));
      saved.textContent = "Saved.";
    });
    return section(title, node);
  }

  const general = form(
    "Time and consent",
    [
      field("Time zone", zone, "For the log, and for new doors."),
      field(
        "Consent statement",
        statement,
        "People agree to this when they enroll. It is stored with each photo.",
      ),
    ],
    () => ({ time_zone: zone.value, consent_statement: statement.value.trim() }),
  );
  const retention = form(
    "Retention",
    [
      field("Days to keep the log", logDays, "Older attempts and changes are erased."),
      field(
        "Days to keep a face",
        faceDays,
        "A person is erased this long after their last match or enrollment.",
      ),
      note("Before a period erases anything, you are told what that would be."),
    ],
    () => ({ log_retention_days: period(logDays), face_retention_days: period(faceDays) }),
  );
  parts.content.append(div("cards", general, retention, recognition(session)));
  attempt(zone, () => zone.loaded);
}

async function store(json) {
  try {
    return await call("PUT", "settings", { json });
  } catch (error) {
    if (error.code !== "would_erase") throw error;
    return insist({
      title: "Erase these now?",
      content: [...dueInWords(error.problem.would_erase), "This cannot be undone."],
      action: "Erase and save",
      danger: true,
      submit: () => call("PUT", "settings", { json: { ...json, confirm: true } }),
    });
  }
}

function dueInWords({ attempts, changes, photos, people, names }) {
  const others = people > names.length ? ` and ${people - names.length} more` : "";
  return [
    attempts && `${counted(attempts, "attempt")} in the log.`,
    changes && `${counted(changes, "change")} in the log of changes.`,
    people &&
      `${counted(people, "person", "people")} with ${counted(photos, "photo")}: ${names.join(", ")}${others}.`,
  ];
}

function recognition({ engine, method, anti_spoofing: antiSpoofing, engine_notice: engineNotice }) {
  const missing = "Missing, so doors ask for head turns. The server downloads it when it can.";
  return section(
    "Recognition",
    facts({ Engine: engine, Method: method, "Check for photos": antiSpoofing ? "Available" : missing }),
    warning(engineNotice),
  );
}
