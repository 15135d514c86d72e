// A stored face crop. It needs the session's header, so it is fetched by script, once it scrolls into view.

import { showCrop } from "./api.js";
import { element } from "./dom.js";

export function crop(photoId) {
  const image = element("img", { className: "crop", alt: "" });
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    showCrop(image, photoId).catch((error) => (image.title = error.message));
  });
  if (photoId !== null) observer.observe(image);
  return image;
}
