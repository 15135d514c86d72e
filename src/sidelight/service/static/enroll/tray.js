// The photos of an enrollment that are not yet saved. They stay in the browser until then.

import { thumbnail } from "../capture/pictures.js";
import { VIEWS } from "../shared/coverage.js";
import { element } from "../shared/dom.js";

const FORM_OVERHEAD = 1024;

export class Tray {
  /** Each has its `image`, its `face`, and a `name` to call it by. */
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

  add({ image, picture, face, name }) {
    const views = face.covers.map((view) => VIEWS[view].label).join(", ");
    const preview = thumbnail(picture, face);
    name ??= `Camera (${views})`;
    const properties = { type: "button", ariaLabel: `Remove photo: ${views}`, title: `Remove ${name}` };
    const button = element("button", properties, preview);
    const photo = { image: new File([image], name), face, name, preview, item: element("li", {}, button) };
    button.addEventListener("click", () => {
      (photo.item.nextSibling ?? photo.item.previousSibling)?.firstChild.focus();
      this.remove([photo]);
    });
    this.photos.push(photo);
    this.#list.append(photo.item);
    this.#list.scrollLeft = this.#list.scrollWidth;
    this.#changed();
  }

  remove(photos) {
    for (const { item } of photos) item.remove();
    this.photos = this.photos.filter((photo) => !photos.includes(photo));
    this.#changed();
  }

  /** Marks these photos, and no others, as the ones that the server doubted. */
  doubt(photos) {
    for (const photo of this.photos) photo.item.classList.toggle("doubted", photos.includes(photo));
  }
}

/** The photos in order, in groups that one request may carry. */
export function batches(photos, limits) {
  const groups = [];
  let bytes = Infinity;
  for (const photo of photos) {
    const size = photo.image.size + FORM_OVERHEAD;
    if (bytes + size > limits.body_bytes || groups.at(-1).length === limits.images) {
      groups.push([]);
      bytes = FORM_OVERHEAD;
    }
    groups.at(-1).push(photo);
    bytes += size;
  }
  return groups;
}
