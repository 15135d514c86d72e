// The camera's picture or a photo, with boxes, a ring that points the way to turn, and a prompt.

import { Camera } from "./camera.js";
import { element, mount, setText } from "./dom.js";

export class Viewfinder {
  #root;
  #parts;
  #idlePrompt;

  /** `restart` is called to start the camera again, after another one was chosen. */
  constructor(root, { signal, idlePrompt, restart }) {
    this.#root = root;
    this.#parts = mount(root, "viewfinder");
    this.#idlePrompt = idlePrompt;
    const { video, flip } = this.#parts;
    this.camera = new Camera(video);
    video.addEventListener(
      "resize",
      () => video.videoWidth && this.#fit(video.videoWidth / video.videoHeight),
    );
    flip.addEventListener("click", async () => {
      await this.camera.chooseNext();
      this.camera.stop();
      restart();
    });
    signal.addEventListener("abort", () => this.camera.stop());
    this.clear();
  }

  async showCamera(signal) {
    if (!this.camera.running) this.prompt("Waiting for the camera…");
    await this.camera.start(signal);
    const cameras = await this.camera.devices();
    signal.throwIfAborted();
    this.#show("camera", this.camera.facesUser);
    this.#root.scrollIntoView({ block: "nearest" });
    this.#parts.flip.hidden = cameras.length < 2;
  }

  showPhoto(bitmap) {
    const { still } = this.#parts;
    this.clear();
    still.width = Math.min(bitmap.width, 1280);
    still.height = (still.width * bitmap.height) / bitmap.width;
    still.getContext("2d").drawImage(bitmap, 0, 0, still.width, still.height);
    this.#fit(bitmap.width / bitmap.height);
    this.#show("photo");
  }

  clear() {
    this.camera.stop();
    this.#fit(4 / 3);
    this.#show("nothing");
    this.prompt(this.#idlePrompt);
  }

  prompt(text) {
    setText(this.#parts.prompt, text);
  }

  ring({ wanted, done = [] }) {
    this.#parts.ring.classList.add("shown");
    for (const arc of this.#parts.ring.children) {
      arc.classList.toggle("wanted", arc.dataset.turn === wanted);
      arc.classList.toggle("done", done.includes(arc.dataset.turn));
    }
  }

  /** Boxes are reused from frame to frame, so that they glide. */
  mark(decisions, { width, height }) {
    const { boxes } = this.#parts;
    const mirrored = this.#root.classList.contains("mirrored");
    while (boxes.children.length > decisions.length) boxes.lastChild.remove();
    decisions.forEach(({ face: { box }, accepted, person }, index) => {
      const node = boxes.children[index] ?? boxes.appendChild(element("div", {}, element("bdi")));
      const sides = [1 - box.right / width, box.left / width];
      const [right, left] = mirrored ? sides.reverse() : sides;
      node.className = accepted ? "box accepted" : "box";
      node.style.inset = [box.top / height, right, 1 - box.bottom / height, left]
        .map((n) => `${n * 100}%`)
        .join(" ");
      node.firstChild.textContent = person;
    });
  }

  #fit(ratio) {
    this.#parts.picture.style.setProperty("--ratio", ratio);
  }

  #show(what, mirrored = false) {
    const { video, still, flip, boxes, ring } = this.#parts;
    this.#root.dataset.showing = what;
    this.#root.classList.toggle("mirrored", mirrored);
    video.hidden = what !== "camera";
    still.hidden = what !== "photo";
    flip.hidden = true;
    boxes.replaceChildren();
    ring.classList.remove("shown");
  }
}
