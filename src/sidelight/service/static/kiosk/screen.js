// The kiosk's screen: the camera's picture beside one large answer.

import { Viewfinder } from "../capture/viewfinder.js";
import { fill, mount, setText } from "../shared/dom.js";
import { adviceFor, outcomeInWords } from "../shared/words.js";

const WAKE_LOCK_CHECK = 10_000;

export class Screen {
  #parts;

  constructor(root, signal) {
    document.body.classList.add("kiosk");
    this.#parts = mount(root, "kiosk");
    // A prompt takes the answer's place, so that it can be read from as far away.
    const prompted = (text, hint) => text && this.say(text, hint);
    this.viewfinder = new Viewfinder(this.#parts.viewfinder, { signal, prompted });
    keepAwake();
  }

  set door(name) {
    this.#parts.door.textContent = name;
    document.title = `${name} · sidelight`;
  }

  /** `tone` is good, bad or hint. */
  say(headline, advice, { tone = "", action } = {}) {
    document.body.dataset.tone = tone;
    setText(this.#parts.headline, headline);
    setText(this.#parts.advice, advice);
    fill(this.#parts.action, action);
  }

  invite() {
    this.viewfinder.wipe();
    this.say("Look at the camera", "There is no need to touch anything.");
  }

  answer(decision) {
    const { accepted, person, unlocked } = decision;
    const { headline, tone } = outcomeInWords(decision.outcome);
    if (!accepted) this.say(headline, adviceFor(decision), { tone });
    else if (unlocked === false) this.say(`Sorry, ${person}`, adviceFor(decision), { tone: "hint" });
    else this.say(`Welcome, ${person}`, unlocked && "The door is unlocked.", { tone });
  }
}

/** The system takes the lock away when the screen sleeps or the battery is low, so it is asked for again. */
function keepAwake() {
  let lock;
  const hold = async () => {
    if (lock?.released === false || document.hidden) return;
    lock = await navigator.wakeLock?.request("screen").catch(() => null);
  };
  document.addEventListener("visibilitychange", hold);
  setInterval(hold, WAKE_LOCK_CHECK);
  hold();
}
