// Gathers one person's photos from the camera and from files, with their consent. An admin's enrollment and
// an invitation both use it.

import { acceptPhotos, checkSize } from "../capture/files.js";
import { pictureOf } from "../capture/pictures.js";
import { notOnePerson } from "../capture/posing.js";
import { Viewfinder } from "../capture/viewfinder.js";
import { attempt, busy } from "../shared/actions.js";
import { detect } from "../shared/api.js";
import { coverageList } from "../shared/coverage.js";
import { div, element, isolated, mount } from "../shared/dom.js";
import { Tasks, wasAborted } from "../shared/tasks.js";
import { counted } from "../shared/words.js";
import { guide } from "./guide.js";
import { Tray } from "./tray.js";

export class Collector {
  #options;
  #filming;
  #reading;
  #viewfinder;
  #unread = 0;
  #stored = [];

  /** `verb` is on the button, which calls `save`. `changed` is called whenever the photos do. */
  constructor(root, options) {
    const { statement, signal, save } = (this.#options = options);
    const parts = (this.parts = mount(root, "collector"));
    const film = () => attempt(parts.save, () => this.#film());
    this.tray = new Tray(parts.tray, () => this.#show());
    this.#filming = new Tasks(signal);
    this.#reading = { tasks: new Tasks(signal), signal };
    this.#viewfinder = new Viewfinder(parts.viewfinder, {
      signal,
      idlePrompt: "Start the camera, or drop photos here",
      restart: film,
    });

    const allowed = () => !parts.fields.disabled && parts.form.reportValidity();
    parts.statement.textContent = statement;
    parts.camera.addEventListener("click", () => {
      if (this.#viewfinder.camera.running) this.#stopFilming();
      else if (allowed()) film();
    });
    parts.consent.addEventListener("change", () => parts.consent.checked || this.reset());
    parts.save.addEventListener("click", () => this.saving(parts.save, save));
    parts.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.tray.photos.length) parts.save.click();
      else parts.camera.focus();
    });
    acceptPhotos({ button: parts.choose, input: parts.files, signal, allowed }, (files) => this.#read(files));
    addEventListener("beforeunload", (event) => this.unsaved && event.preventDefault(), { signal });
    this.reset();
  }

  get unsaved() {
    return this.tray.photos.length + this.#unread;
  }

  /** The views that the person's stored photos cover. */
  set stored(views) {
    this.#stored = views;
    this.#showCoverage();
  }

  /** Nothing can be changed, or added, until `work` has ended. */
  saving(control, work) {
    if (this.parts.fields.disabled || !this.parts.form.reportValidity()) return;
    this.#stopFilming();
    return busy(control, work, this.parts.fields);
  }

  /** Forgets the photos, those still being read included. */
  reset() {
    this.#reading.signal = this.#reading.tasks.next();
    this.#stopFilming();
    this.parts.reasons.replaceChildren();
    this.tray.remove(this.tray.photos);
  }

  /** Says why something was not used. That stays on show until the next save. */
  explain(...content) {
    const reason = div("notice stack tight", ...content);
    this.parts.reasons.append(reason);
    reason.scrollIntoView({ block: "nearest" });
    return reason;
  }

  leftOut(name, reason) {
    // The server's reasons may name the file too.
    const cause = reason.split(`${name}: `).at(-1);
    this.explain(element("p", {}, "Left out ", isolated(name), `: ${cause}`));
  }

  #show() {
    const { save, saved } = this.parts;
    const { verb, changed } = this.#options;
    const count = this.tray.photos.length;
    const label = count ? `${verb} ${counted(count, "photo")}` : verb;
    save.textContent = this.#unread ? `Reading ${counted(this.#unread, "photo")}…` : label;
    save.disabled = !count || this.#unread > 0;
    save.parentElement.classList.toggle("pinned", this.unsaved > 0);
    if (this.#unread) saved.replaceChildren();
    this.#showCoverage();
    changed?.();
  }

  #showCoverage() {
    this.parts.coverage.replaceChildren(coverageList([...this.#stored, ...this.tray.covered]));
  }

  #showFilming(filming) {
    this.parts.camera.textContent = filming ? "Stop camera" : "Start camera";
    this.parts.camera.classList.toggle("primary", !filming);
  }

  #stopFilming() {
    this.#filming.next();
    this.#viewfinder.clear();
    this.#showFilming(false);
  }

  async #film() {
    const task = this.#filming.next();
    try {
      this.parts.saved.replaceChildren();
      await this.#viewfinder.showCamera(task);
      this.#showFilming(true);
      await guide(this.#viewfinder, this.tray, () => this.#stored, task);
    } finally {
      if (!task.aborted) this.#stopFilming();
    }
  }

  async #read(files) {
    const { signal } = this.#reading;
    this.#unread += files.length;
    this.#show();
    for (const file of files) {
      await this.#readOne(file, signal).catch((error) => {
        if (!wasAborted(error)) this.leftOut(file.name, error.message);
      });
      this.#unread -= 1;
      this.#show();
    }
  }

  async #readOne(file, signal) {
    checkSize(file, this.#options.limits);
    const faces = await detect(file, signal, { reference: true });
    const problem = notOnePerson(faces);
    if (problem) throw new Error(`${problem}. Use a photo that shows this person alone.`);
    if (faces[0].flaw) throw new Error(faces[0].flaw);
    const picture = await pictureOf(file, signal);
    signal.throwIfAborted();
    this.tray.add({ image: file, picture, face: faces[0], name: file.name });
    picture.pixels.close?.();
  }
}
