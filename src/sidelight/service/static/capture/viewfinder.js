// The camera's picture or a photo, with boxes, a ring that points the way to turn, and a prompt.

import { element, mount, setText } from "../shared/dom.js";
import { Camera } from "./camera.js";

export class Viewfinder {
  #root;
  #parts;
  #idlePrompt;
  #switchable;
  #prompted;

  /** `restart` is called to start the camera again, after another was chosen. Without it, none can be. */
  constructor(root, { signal, idlePrompt, restart, prompted }) {
    this.#root = root;
    this.#parts = mount(root, "viewfinder");
    this.#idlePrompt = idlePrompt;
    this.#switchable = Boolean(restart);
    this.#prompted = prompted;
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
    this.#parts.flip.hidden = cameras.length < 2 || !this.#switchable;
  }

  showPhoto({ pixels, width, height }) {
    const { still } = this.#parts;
    this.clear();
    still.width = Math.min(width, 1280);
    still.height = (still.width * height) / width;
    still.getContext("2d").drawImage(pixels, 0, 0, still.width, still.height);
    this.#fit(width / height);
    this.#show("photo");
  }

  clear() {
    this.camera.stop();
    this.#fit(4 / 3);
    this.#show("nothing");
    this.prompt(this.#idlePrompt);
  }

  prompt(text, hint) {
    setText(this.#parts.prompt, text);
    setText(this.#parts.hint, hint);
    this.#prompted?.(text, hint);
  }

  countdown(seconds) {
    setText(this.#parts.countdown, seconds && `${seconds} s`);
  }

  ring({ wanted, done = [] }) {
    this.#parts.ring.classList.add("shown");
    for (const arc of this.#parts.ring.children) {
      arc.classList.toggle("wanted", arc.dataset.turn === wanted);
      arc.classList.toggle("done", done.includes(arc.dataset.turn));
    }
  }

  /** Boxes are reused from frame to frame, so that they glide. */
  mark(decisions, { width, height } = {}) {
    const { boxes } = this.#parts;
    const mirrored = this.#root.classList.contains("mirrored");
    while (boxes.children.length > decisions.length) boxes.lastChild.remove();
    decisions.forEach(({ face: { box }, accepted, person }, index) => {
      const node = boxes.children[index] ?? boxes.appendChild(element("div", {}, element("bdi")));
      const sides = [1 - box.right / width, box.left / width];
      const [right, left] = mirrored ? sides.reverse() : sides;
      const margins = { top: box.top / height, right, bottom: 1 - box.bottom / height, left };
      for (const [side, share] of Object.entries(margins)) {
        node.style.setProperty(`--${side}`, Math.max(share, 0));
      }
      node.className = accepted ? "box accepted" : "box";
      node.firstChild.textContent = accepted ? person : "";
    });
  }

  /** Takes away all that is drawn on the picture. */
  wipe() {
    this.mark([]);
    this.countdown();
    this.#parts.ring.classList.remove("shown");
  }

  #fit(ratio) {
    this.#parts.picture.style.setProperty("--ratio", ratio);
  }

  #show(what, mirrored = false) {
    const { video, still, flip } = this.#parts;
    this.#root.dataset.showing = what;
    this.#root.classList.toggle("mirrored", mirrored);
    video.hidden = what !== "camera";
    still.hidden = what !== "photo";
    flip.hidden = true;
    this.wipe();
  }
}
