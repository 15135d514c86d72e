// Runs of failed attempts, and the delays that they bring.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { element, fill, isolated } from "../shared/dom.js";
import { counted, when } from "../shared/words.js";

export async function showLockouts(list, zone, signal) {
  const { lockouts } = await call("GET", "lockouts", { query: { all: true }, signal });
  lockouts.sort((one, other) => other.locked - one.locked);
  fill(list, ...lockouts.map((lockout) => notice(lockout, zone)));
}

function notice({ person, key, key_id: keyId, door, failures, locked, locked_until: until }, zone) {
  const words = element(
    "span",
    { role: "status" },
    `${counted(failures, "attempt")} as `,
    isolated(person),
    " failed at ",
    isolated(door ?? key),
    locked ? `. The next must wait until ${when(until, zone)}.` : ". No delay is in force.",
  );
  // The notice stays, or the next person's would slide under the pointer.
  const clear = async () => {
    await call("DELETE", "lockouts", { query: { person, key_id: keyId } });
    item.style.minHeight = `${item.offsetHeight}px`;
    fill(words, "The failures of ", isolated(person), " are forgotten.");
    item.className = "notice good spread";
    control.remove();
  };
  const control = button(locked ? "Lift the delay" : "Clear the count", clear, "plain");
  const item = element("li", { className: `notice spread ${locked ? "hint" : "calm"}` }, words, control);
  return item;
}
