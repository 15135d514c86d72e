// The server's stream of events at doors and cameras. EventSource could not send the session's header.

import { call } from "../shared/api.js";
import { repeat } from "../shared/tasks.js";

const RECONNECT = 3000;
// A connection can die in silence, so none is trusted for longer.
const LONGEST_STREAM = 300_000;

/** Calls `take` with each new event, until `signal` ends. Events during an outage are left to the log. */
export function followEvents(signal, take) {
  async function read(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop();
      for (const line of lines) if (line.startsWith("data:")) take(JSON.parse(line.slice("data:".length)));
    }
  }
  // The view's other calls report an outage.
  const listen = () => call("GET", "events", { signal, read, timeout: LONGEST_STREAM }).catch(() => {});
  repeat(RECONNECT, signal, listen);
}
