// The time zones that the server knows.

import { call } from "./api.js";
import { select } from "./fields.js";

/** It holds `value` at once, and `loaded` resolves when it holds the others too. */
export function timeZoneSelect(value) {
  const control = select([], value);
  const loaded = call("GET", "time-zones").then(({ time_zones: zones }) => {
    const chosen = control.value;
    control.replaceChildren(...[...new Set([...zones, chosen])].sort().map((zone) => new Option(zone, zone)));
    return Object.assign(control, { value: chosen });
  });
  return Object.assign(control, { loaded });
}
