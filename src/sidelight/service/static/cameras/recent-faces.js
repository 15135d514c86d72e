// The faces that a camera kept in the last day, to add to an enrolled person.

import { enrollOrAsk } from "../enroll/doubts.js";
import { personField } from "../people/search.js";
import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { div, element, fill, isolated, note } from "../shared/dom.js";
import { crop } from "../shared/images.js";
import { outcomeInWords, when } from "../shared/words.js";

export async function showRecentFaces(camera, zone) {
  const { faces } = await call("GET", `cameras/${camera.id}/faces`);

  function faceRow({ id, at, person, outcome }) {
    const path = `cameras/${camera.id}/faces/${id}`;
    const who = element("p", {}, person ? isolated(person) : outcomeInWords(outcome).label);
    const actions = div("actions", button("Add to a person", add), button("Erase", erase, "plain"));

    // The row stays, so that the next one does not slide under the pointer.
    const settle = (...words) => fill(actions, element("p", { role: "status" }, ...words));

    async function add() {
      const name = personField("Whose face is this?", person);
      const enroll = (json) => call("POST", `${path}/enroll`, { json });
      const answer = await ask({
        title: "Add this face to a person",
        content: [crop(path, "The face"), name],
        action: "Add",
        submit: async () => enrollOrAsk(enroll, await name.chosen(), { isNew: false }),
      });
      if (answer) settle("Added to ", isolated(answer.person), ".");
    }

    async function erase() {
      await call("DELETE", path);
      row.firstChild.replaceWith(crop());
      settle("Erased.");
    }

    const row = element("li", {}, crop(path, "A face"), div("", who, note(when(at, zone))), actions);
    return row;
  }

  const list = element("ul", { className: "photos recent" }, ...faces.map(faceRow));
  return ask({
    title: ["Recent faces at ", isolated(camera.name)],
    content: [faces.length ? list : "Nobody has been seen in the last day."],
    dismiss: "Close",
  });
}
