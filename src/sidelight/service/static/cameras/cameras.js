// The list of network cameras, kept up to date.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { element } from "../shared/dom.js";
import { listView } from "../shared/lists.js";
import { repeat, wasAborted } from "../shared/tasks.js";
import { cameraCard } from "./camera-card.js";
import { editCamera } from "./camera-forms.js";
import { followEvents } from "./events.js";

const STATE_INTERVAL = 2000;

export function camerasView(root, { session, signal }) {
  const zone = session.settings.time_zone;
  const changing = (action) => async () => (await action()) && refresh();
  const parts = listView(root, {
    title: "Cameras",
    lead: "sidelight watches these all day, announces who is there, and lets them in if the camera has a door.",
    empty: "There are no cameras yet.",
    tools: [
      button(
        "Add a camera",
        changing(() => editCamera()),
        "primary",
      ),
    ],
  });
  const list = parts.content.appendChild(element("ul", { className: "cards" }));
  const outage = parts.content.appendChild(element("p", { className: "notice", role: "status" }));
  // Cards are updated where they stand, so that their buttons keep the focus and their pictures stay.
  const cards = new Map();

  async function refresh() {
    const { cameras } = await call("GET", "cameras", { signal });
    for (const [id, card] of cards) {
      if (cameras.some((camera) => camera.id === id)) continue;
      card.remove();
      cards.delete(id);
    }
    for (const camera of cameras) {
      if (!cards.has(camera.id)) cards.set(camera.id, cameraCard(list, zone, changing, signal));
      cards.get(camera.id).update(camera);
    }
    parts.empty.hidden = cameras.length > 0;
    outage.textContent = "";
  }

  repeat(STATE_INTERVAL, signal, () =>
    refresh().catch((error) => {
      if (wasAborted(error)) return;
      outage.textContent = error.message;
      for (const card of cards.values()) card.update({ state: "unknown", detail: null, since: null });
    }),
  );
  followEvents(signal, (event) => [...cards.values()].forEach((card) => card.announce(event)));
}
