// A tablet at a door. It needs no touch: whatever goes wrong, it says so and keeps trying.

import { button } from "../shared/actions.js";
import { call, callAs } from "../shared/api.js";
import { takeFromAddress } from "../shared/dom.js";
import { forgetSession } from "../shared/session.js";
import { Tasks, pause, untilVisible, wasAborted } from "../shared/tasks.js";
import { isKiosk, noteKiosk } from "./pairing.js";
import { Screen } from "./screen.js";
import { serveVisit } from "./visit.js";

const RETRY = 3000;
const forever = new AbortController().signal;
const screen = new Screen(document.querySelector("main"), forever);
const rounds = new Tasks(forever);
let secret = takeFromAddress("pair=");

async function pair() {
  try {
    await call("POST", "pair", { json: { secret } });
    forgetSession();
    noteKiosk(true);
  } catch (error) {
    // A kiosk that is given its used link again, as a browser's start page, just carries on.
    if (error.passing || !isKiosk()) throw error;
  }
  secret = null;
}

async function round(signal) {
  await untilVisible(signal);
  if (secret) await pair();
  const kiosk = await call("GET", "", { signal });
  screen.door = kiosk.door;
  if (!screen.viewfinder.camera.running) await screen.viewfinder.showCamera(signal);
  await serveVisit(screen, kiosk, signal);
}

function leave() {
  noteKiosk(false);
  location.reload();
}

function showTrouble(error) {
  screen.viewfinder.clear();
  if (error.status === 401) {
    const advice = secret
      ? "This link was used or has expired. An administrator can make a new one under Doors."
      : "An administrator can pair it again under Doors.";
    screen.say("This tablet is not paired", advice, { tone: "hint", action: button("Sign in", leave) });
  } else {
    const cause = error.passing ? "The server does not answer." : error.message;
    screen.say("Out of service", `${cause} This screen comes back by itself.`, { tone: "hint" });
  }
}

async function run() {
  for (;;) {
    try {
      await round(rounds.next());
    } catch (error) {
      if (wasAborted(error)) continue;
      showTrouble(error);
      if (secret && error.status === 401) return;
      await pause(RETRY);
    }
  }
}

// After a sleep the camera may be dead, and whoever was last answered is gone.
document.addEventListener("visibilitychange", () => {
  if (!screen.viewfinder.camera.running) return;
  rounds.next();
  screen.viewfinder.clear();
  screen.say("Starting…");
});
callAs({ prefix: "kiosk/" });
screen.say("Starting…");
// Without the worker, the kiosk still outlasts any outage that it is not reloaded in.
navigator.serviceWorker?.register("worker.js").catch(console.warn);
run();
