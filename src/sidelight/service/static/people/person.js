// One person's dialog: their photos, consent and rights, and renaming, merging, exporting and erasing.

import { enrollMoreOf } from "../enroll/enroll.js";
import { button, onClick, onSubmit } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { coverageList } from "../shared/coverage.js";
import { ask, openDialog } from "../shared/dialogs.js";
import { div, element, fill, isolated, note } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { photoCrop } from "../shared/images.js";
import { angleInWords, counted, when } from "../shared/words.js";
import { editRights, standingBadges } from "./rights.js";
import { findPerson, personField } from "./search.js";

/** Resolves when the dialog closes, with whether anything may have changed. */
export async function showPerson(name, session) {
  let person = await call("GET", "person", { query: { name } });
  let changed = false;
  let pending;
  const { dialog, parts, closed } = openDialog("person");

  function render() {
    const groups = person.groups.length ? `Groups: ${person.groups.join(", ")}` : "In no group";
    parts.title.textContent = parts.name.value = person.name;
    parts.needsPhoto.hidden = !person.needs_photo;
    parts.suspend.textContent = person.suspended ? "End suspension" : "Suspend";
    fill(parts.coverage, coverageList(person.coverage.covered));
    fill(parts.photos, ...person.photos.map(photoRow));
    fill(parts.rights, element("p", {}, groups), div("badges", ...standingBadges(person)));
  }

  function describe({ id, face, enrolled_at: enrolledAt, source, consent, flaw }) {
    const details = [
      element("p", {}, angleInWords(face)),
      flaw && element("p", { className: "flaw small" }, `Kept, but does not count. ${flaw}`),
      note(`${when(enrolledAt, session.settings.time_zone)} · ${source}`),
      note(`Consent: ${consent}`),
    ];
    return [photoCrop(id, "The stored face"), div("", ...details)];
  }

  function photoRow(photo) {
    const remove = person.photos.length > 1 && button("Delete", () => deletePhoto(photo), "plain");
    return element("li", {}, ...describe(photo), remove);
  }

  /** A call that fails may still have happened, so the list is loaded again either way. */
  function write(method, path, options) {
    changed = true;
    return (pending = call(method, path, options));
  }

  async function change(json) {
    person = await write("PATCH", "person", { query: { name: person.name }, json });
    render();
  }

  async function deletePhoto(photo) {
    const deleted = await ask({
      title: "Delete this photo?",
      content: [
        element("ul", { className: "photos" }, element("li", {}, ...describe(photo))),
        "This cannot be undone.",
      ],
      action: "Delete",
      danger: true,
      submit: () => write("DELETE", `photos/${photo.id}`),
    });
    if (!deleted) return;
    person = await call("GET", "person", { query: { name: person.name } });
    render();
    parts.close.focus();
  }

  async function erase() {
    const photos = counted(person.photos.length, "photo");
    const erased = await ask({
      title: ["Erase ", isolated(person.name), "?"],
      content: [`This deletes ${photos} and clears the name from the log. It cannot be undone.`],
      action: "Erase",
      danger: true,
      submit: () => write("DELETE", "person", { query: { name: person.name } }),
    });
    if (erased) dialog.close();
  }

  async function rename() {
    const wanted = parts.name.value.trim();
    if (wanted === person.name) return;
    await change({ name: wanted }).catch(async (error) => {
      const other = error.problem?.other_person;
      if (!other || !(await mergeInto(other))) throw error;
    });
  }

  async function mergeInto(other) {
    const face = (who, photo) =>
      element("figure", {}, photoCrop(photo), element("figcaption", {}, isolated(who)));
    const { portrait } = await findPerson(other);
    return ask({
      title: ["Merge ", isolated(person.name), " into ", isolated(other), "?"],
      content: [
        div("pair", face(person.name, person.photos[0]?.id), "→", face(other, portrait)),
        `${other} is enrolled too. If both are one person, merging keeps all their photos and attempts under that name. It cannot be undone.`,
      ],
      action: "Merge",
      danger: true,
      submit: () => change({ name: other, merge: true }),
    });
  }

  async function merge() {
    const other = personField("The same person is also enrolled as", "", { except: person.name });
    const title = ["Merge ", isolated(person.name), " into another name"];
    const chosen = await ask({ title, content: [other], action: "Next", submit: other.chosen });
    if (chosen) await mergeInto(chosen);
  }

  onSubmit(parts.rename, rename);
  onClick(parts.access, () => editRights(person, change));
  onClick(parts.suspend, () => change({ suspended: !person.suspended }));
  onClick(parts.add, () => enrollMoreOf(person.name));
  onClick(parts.merge, merge);
  onClick(parts.export, () => download("export", { person: person.name }));
  onClick(parts.erase, erase);
  render();
  await closed;
  await Promise.allSettled([pending]);
  return changed;
}
