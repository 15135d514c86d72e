// One camera's state, live picture and last visitor.

import { button } from "../shared/actions.js";
import { badge, div, element, facts, fill, isolated, warning } from "../shared/dom.js";
import { loadImage } from "../shared/images.js";
import { repeat } from "../shared/tasks.js";
import { outcomeInWords, timeOfDay, when } from "../shared/words.js";
import { editCamera, removeCamera } from "./camera-forms.js";
import { showRecentFaces } from "./recent-faces.js";

const STATES = {
  watching: { label: "Watching", tone: "good" },
  connecting: { label: "Connecting", tone: "hint" },
  dark: { label: "Dark", tone: "hint" },
  offline: { label: "Offline", tone: "bad" },
  unwatched: { label: "Not watched", tone: "bad" },
  unknown: { label: "State unknown", tone: "bad" },
};
const PICTURE_INTERVAL = 700;
const PICTURE_TIMEOUT = 4000;

/** Adds a card to `list`. `changing` wraps an action after which the list must be loaded again. */
export function cameraCard(list, zone, changing, viewSignal) {
  let camera = {};
  const removed = new AbortController();
  const signal = AbortSignal.any([viewSignal, removed.signal]);
  const picture = element("img", { alt: "Live picture", hidden: true });
  const noPicture = element("p", {}, "No picture");
  const details = div("stack tight");
  const lastSeen = element("p", { className: "small", role: "status" });
  const faces = button("Recent faces", () => showRecentFaces(camera, zone));
  const actions = div(
    "actions",
    faces,
    button(
      "Edit",
      changing(() => editCamera(camera)),
    ),
    button(
      "Remove",
      changing(() => removeCamera(camera)),
      "danger",
    ),
  );
  const node = element(
    "li",
    { className: "card" },
    div("stack tight", div("live", picture, noPicture), details, lastSeen),
    actions,
  );
  list.append(node);

  function update(changes) {
    const before = JSON.stringify(camera);
    camera = { ...camera, ...changes };
    if (JSON.stringify(camera) === before) return;
    const { name, state, detail, since, url, door, width, height } = camera;
    faces.hidden = !camera.keep_faces;
    fill(
      details,
      div("heading", element("h2", {}, isolated(name)), badge(STATES[state])),
      detail && element("p", {}, detail),
      facts({
        Since: since && when(since, zone),
        Address: url,
        Picture: width && `${width} × ${height}`,
        Door: door ?? "None: it only announces",
      }),
      warning(camera.warning),
    );
  }

  /** A picture that is no longer renewed is taken away, or it would pass for a live one. */
  async function showPicture() {
    const live = ["watching", "dark"].includes(camera.state);
    const loading =
      live && loadImage(picture, `cameras/${camera.id}/picture`, { signal, timeout: PICTURE_TIMEOUT });
    const problem = loading ? await loading.catch((error) => error.message) : "No picture";
    picture.hidden = Boolean(problem);
    noPicture.textContent = problem ?? "";
  }

  function announce({ camera: name, time, person, outcome }) {
    if (name !== camera.name) return;
    const who = person ? isolated(person) : "someone";
    fill(lastSeen, `At ${timeOfDay(time, zone)}: `, who, " ", badge(outcomeInWords(outcome)));
  }

  queueMicrotask(() => repeat(PICTURE_INTERVAL, signal, showPicture));
  return {
    update,
    announce,
    remove() {
      removed.abort();
      node.remove();
    },
  };
}
