// The enrollment view: a name, consent, photos from the camera or from files, and saving them.

import { call, detect } from "./api.js";
import { coverageList } from "./coverage.js";
import { Tasks, mount, onSubmit, reportingTo } from "./dom.js";
import { acceptPhotos, checkSize } from "./files.js";
import { guide } from "./guide.js";
import { notOnePerson } from "./posing.js";
import { Tray } from "./tray.js";
import { Viewfinder } from "./viewfinder.js";
import { counted } from "./words.js";

let nextName = "";

export function enrollMoreOf(name) {
  nextName = name;
  location.hash = "#enroll";
}

export function enrollView(root, { session, signal }) {
  const parts = mount(root, "enroll-view");
  const attempt = (action) => reportingTo(parts.problem, action);
  const tasks = new Tasks(signal);
  const tray = new Tray(parts.tray, showTray);
  const viewfinder = new Viewfinder(parts.viewfinder, {
    signal,
    idlePrompt: "Start the camera, or drop photos here",
    restart: attempt(film),
  });
  let saving = false;
  let unread = 0;

  function showTray() {
    const count = tray.photos.length;
    parts.coverage.replaceChildren(coverageList(tray.covered));
    const label = count ? `Save ${counted(count, "photo")}` : "Save";
    parts.save.textContent = unread ? `Reading ${counted(unread, "photo")}…` : label;
    parts.save.disabled = !count || unread > 0;
    parts.save.hidden = false;
    parts.saved.textContent = "";
    parts.force.hidden = parts.next.hidden = true;
  }

  function showFilming(filming) {
    parts.camera.textContent = filming ? "Stop camera" : "Start camera";
    parts.camera.classList.toggle("primary", !filming);
  }

  function stopFilming() {
    tasks.next();
    viewfinder.clear();
    showFilming(false);
  }

  async function film() {
    const task = tasks.next();
    try {
      showTray();
      await viewfinder.showCamera(task);
      showFilming(true);
      await guide(viewfinder, tray, task);
    } finally {
      if (!task.aborted) stopFilming();
    }
  }

  async function addFiles(files) {
    unread += files.length;
    showTray();
    for (const file of files) {
      if (parts.consent.checked) await addFile(file).catch((error) => leftOut(file.name, error.message));
      signal.throwIfAborted();
      unread -= 1;
      if (parts.consent.checked) showTray();
      else tray.remove(tray.photos);
    }
  }

  async function addFile(file) {
    checkSize(file, session.limits);
    const faces = await detect(file, signal);
    const problem = notOnePerson(faces);
    if (problem) throw new Error(`${problem}.`);
    await tray.add(file, faces[0]);
  }

  function leftOut(name, reason) {
    parts.problem.append(`Left out ${name}: ${reason}\n`);
  }

  async function save(force) {
    if (saving || !parts.form.reportValidity()) return;
    saving = true;
    stopFilming();
    try {
      showSaved(await upload(force));
    } catch (error) {
      parts.force.hidden = error.code !== "different_person";
      throw error;
    } finally {
      saving = false;
    }
  }

  async function upload(force) {
    const consent = `Confirmed on the web page: ${parts.statement.textContent.replace(/\s+/g, " ")}`;
    const person = parts.name.value.trim();
    let added = 0;
    let answer;
    while (tray.photos.length) {
      const batch = tray.batch(session.limits);
      answer = await call("POST", "photos", {
        form: { person, consent, force, image: batch.map((p) => p.image) },
      });
      added += answer.added.length;
      for (const { image, reason } of answer.skipped) leftOut(image, reason);
      tray.remove(batch);
    }
    return { ...answer, added };
  }

  function showSaved({ person, added, coverage }) {
    parts.form.reset();
    parts.known.textContent = "";
    parts.coverage.replaceChildren(coverageList(coverage.covered));
    parts.saved.textContent = added
      ? `Saved ${counted(added, "photo")} of ${person}.`
      : `Nothing new: ${person} already has these photos.`;
    parts.save.hidden = true;
    parts.next.hidden = false;
    parts.next.focus();
  }

  async function noteIfKnown() {
    const name = parts.name.value.trim();
    const { people } = await call("GET", "people", { query: { search: name }, signal });
    const known = people.find((person) => person.name === name);
    parts.known.textContent = known ? `Already has ${counted(known.photos, "photo")}` : "";
  }

  onSubmit(
    parts.form,
    attempt(() => viewfinder.camera.running || film()),
  );
  parts.camera.addEventListener("click", (event) => {
    if (!viewfinder.camera.running) return;
    event.preventDefault();
    stopFilming();
  });
  parts.consent.addEventListener("change", () => {
    if (parts.consent.checked) return;
    stopFilming();
    tray.remove(tray.photos);
  });
  parts.name.addEventListener("change", attempt(noteIfKnown));
  parts.save.addEventListener(
    "click",
    attempt(() => save(false)),
  );
  parts.force.addEventListener(
    "click",
    attempt(() => save(true)),
  );
  const allowed = () => parts.form.reportValidity();
  acceptPhotos({ button: parts.choose, input: parts.files, signal, allowed }, attempt(addFiles));

  showTray();
  parts.name.value = nextName;
  if (nextName) attempt(noteIfKnown)();
  nextName = "";
}
