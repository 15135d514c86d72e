// The photos of an enrollment that are not yet saved. They stay in the browser until then.

import { VIEWS } from "./coverage.js";
import { element } from "./dom.js";

const THUMBNAIL = 136;
const FORM_OVERHEAD = 1024;

export class Tray {
  photos = [];
  #list;
  #changed;

  constructor(list, changed) {
    this.#list = list;
    this.#changed = changed;
  }

  get covered() {
    return [...new Set(this.photos.flatMap(({ face }) => face.covers))];
  }

  async add(image, face) {
    const views = face.covers.map((view) => VIEWS[view].label).join(", ");
    const preview = await thumbnail(image, face.box).catch(() => image.name); // Few browsers decode HEIC.
    const button = element("button", { ariaLabel: `Remove photo: ${views}`, title: "Remove" }, preview);
    const photo = { image, face, item: element("li", {}, button) };
    button.addEventListener("click", () => {
      (photo.item.nextSibling ?? photo.item.previousSibling)?.firstChild.focus();
      this.remove([photo]);
    });
    this.photos.push(photo);
    this.#list.append(photo.item);
    this.#changed();
  }

  remove(photos) {
    for (const { item } of photos) item.remove();
    this.photos = this.photos.filter((photo) => !photos.includes(photo));
    this.#changed();
  }

  /** The first photos, as many as one request may carry. */
  batch(limits) {
    let bytes = FORM_OVERHEAD;
    const fits = ({ image }, index) =>
      (bytes += image.size + FORM_OVERHEAD) <= limits.body_bytes || index === 0;
    return this.photos.slice(0, limits.images).filter(fits);
  }
}

async function thumbnail(image, { left, top, right, bottom }) {
  const bitmap = await createImageBitmap(image);
  const side = 1.3 * Math.max(right - left, bottom - top);
  const canvas = element("canvas", { width: THUMBNAIL, height: THUMBNAIL });
  const corner = [(left + right - side) / 2, (top + bottom - side) / 2];
  canvas.getContext("2d").drawImage(bitmap, ...corner, side, side, 0, 0, THUMBNAIL, THUMBNAIL);
  bitmap.close();
  return canvas;
}
