// One person's dialog: their photos and consent, and renaming, exporting and erasing.

import { call, downloadExport } from "./api.js";
import { coverageList } from "./coverage.js";
import { crop } from "./crop.js";
import { confirmed, openDialog } from "./dialogs.js";
import { element, onSubmit, reportingTo } from "./dom.js";
import { enrollMoreOf } from "./enroll.js";
import { angleInWords, counted, when } from "./words.js";

/** Resolves when the dialog closes, with whether anything was changed. */
export async function showPerson(name) {
  let person = await call("GET", "person", { query: { name } });
  let changed = false;
  const { dialog, parts, closed } = openDialog("person");
  const attempt = (action) => reportingTo(parts.problem, action);
  const callOnPerson = (method, json) => call(method, "person", { query: { name: person.name }, json });

  function render() {
    parts.title.textContent = parts.name.value = person.name;
    parts.coverage.replaceChildren(coverageList(person.coverage.covered));
    parts.photos.replaceChildren(...person.photos.map(photoRow));
  }

  function photoRow({ id, face, enrolled_at: enrolledAt, source, consent }) {
    const details = [
      element("p", {}, angleInWords(face)),
      element("p", { className: "quiet small" }, `${when(enrolledAt)} · ${source}`),
      element("p", { className: "quiet small" }, `Consent: ${consent}`),
    ];
    const hidden = person.photos.length === 1;
    const remove = element(
      "button",
      { className: "plain", hidden, onclick: attempt(() => deletePhoto(id)) },
      "Delete",
    );
    return element("li", {}, crop(id), element("div", {}, ...details), remove);
  }

  function update(fresh) {
    person = fresh;
    changed = true;
    render();
  }

  async function deletePhoto(id) {
    if (!(await confirmed("Delete this photo?", "This cannot be undone.", "Delete"))) return;
    await call("DELETE", `photos/${id}`);
    update(await callOnPerson("GET"));
    parts.close.focus();
  }

  async function erase() {
    const photos = counted(person.photos.length, "photo");
    const consequence = `This deletes ${photos} and clears the name from the attempt log. It cannot be undone.`;
    if (!(await confirmed(`Erase ${person.name}?`, consequence, "Erase"))) return;
    await callOnPerson("DELETE");
    changed = true;
    dialog.close();
  }

  async function rename() {
    update(await callOnPerson("PATCH", { name: parts.name.value.trim() }));
  }

  onSubmit(parts.rename, attempt(rename));
  parts.add.addEventListener("click", () => enrollMoreOf(person.name));
  parts.export.addEventListener(
    "click",
    attempt(() => downloadExport(person.name)),
  );
  parts.erase.addEventListener("click", attempt(erase));
  parts.close.addEventListener("click", () => dialog.close());
  render();
  await closed;
  return changed;
}
