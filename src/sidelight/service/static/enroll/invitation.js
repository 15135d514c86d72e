// The page that an invitation's link opens: the person reads the consent statement and sends their photos.

import { button } from "../shared/actions.js";
import { call, callAs } from "../shared/api.js";
import { element, fill, isolated, mount, showMessage } from "../shared/dom.js";
import { counted } from "../shared/words.js";
import { Collector } from "./collector.js";
import { batches } from "./tray.js";

const main = document.querySelector("main");
const open = new AbortController();

function end(title, ...words) {
  open.abort();
  showMessage(title, ...words);
}

function expired() {
  end("This link no longer works", "It was used, withdrawn or has expired. Ask its sender for a new one.");
}

function invite({ person, consent_statement: statement, limits }) {
  const view = mount(main, "invitation-view");
  fill(view.title, "Welcome, ", isolated(person));
  const collector = new Collector(view.collector, {
    statement,
    limits,
    signal: open.signal,
    verb: "Send",
    save,
  });
  const { tray, parts } = collector;
  parts.who.replaceWith(element("h2", {}, "Your consent"));

  async function save() {
    const [photos, ...more] = batches(tray.photos, limits);
    if (more.length) throw new Error(`That is too much to send. Keep ${counted(photos.length, "photo")}.`);
    const form = { agreed: true, image: photos.map(({ image }) => image) };
    try {
      const { kept, skipped } = await call("POST", "photos", { form });
      end(
        "Thank you",
        `You have sent ${counted(kept, "photo")}. You will be recognised once an administrator approves.`,
        ...skipped.map(({ reason }) => `Left out: ${reason}`),
        "You can close this page.",
      );
    } catch (error) {
      const { skipped } = error.problem;
      if (!skipped?.length) throw error;
      parts.reasons.replaceChildren();
      for (const { index, reason } of skipped) collector.leftOut(photos[index].name, reason);
      tray.remove(skipped.map(({ index }) => photos[index]));
    }
  }
}

async function start() {
  try {
    invite(await call("GET", ""));
  } catch (error) {
    if (error.status !== 401)
      showMessage("The invitation can't be opened", error.message, button("Try again", start));
  }
}

// The secret stays in the address, so that a reload, or another browser, can go on with it.
const headers = () => ({ "X-Invitation": encodeURIComponent(location.hash.slice("#invite=".length)) });
callAs({ prefix: "invitation/", headers, refused: expired });
document.title = "Your invitation · sidelight";
start();
