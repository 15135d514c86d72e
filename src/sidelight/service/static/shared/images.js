// Pictures that the server holds. They need the session's header, so they are fetched by script.

import { call } from "./api.js";
import { element } from "./dom.js";

export async function loadImage(image, path, options) {
  const blob = await call("GET", path, { ...options, read: (response) => response.blob() });
  const url = (image.src = URL.createObjectURL(blob));
  await image.decode().finally(() => URL.revokeObjectURL(url));
}

/** A stored face, which loads once it scrolls into view. Without a path it is a blank tile. */
export function crop(path, alt = "") {
  if (!path) return element("span", { className: "crop" });
  const image = element("img", { className: "crop", alt });
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    loadImage(image, path).catch((error) => (image.title = error.message));
  });
  observer.observe(image);
  return image;
}

export function photoCrop(id, alt) {
  return crop(id && `photos/${id}/crop`, alt);
}
