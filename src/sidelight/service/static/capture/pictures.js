// A picture is `{pixels, width, height}`: something to draw, and the size that the server's boxes refer to.

import { call } from "../shared/api.js";
import { element } from "../shared/dom.js";

const THUMBNAIL = 136;
const JPEG_START = 0xffd8;

/** Browsers and the server turn only JPEGs the same way, so the server decodes every other format. */
export async function pictureOf(file, signal) {
  const start = new DataView(await file.slice(0, 2).arrayBuffer());
  const isJpeg = start.byteLength === 2 && start.getUint16(0) === JPEG_START;
  const bitmap = isJpeg && (await createImageBitmap(file).catch(() => null));
  if (bitmap) return { pixels: bitmap, width: bitmap.width, height: bitmap.height };

  const options = { form: { image: file }, signal, changes: false };
  const { image, width, height } = await call("POST", "preview", options);
  const pixels = element("img", { src: image });
  await pixels.decode();
  return { pixels, width, height };
}

/** The face alone, turned upright if the picture lies on its side. */
export function thumbnail({ pixels, width, height }, { box: { left, top, right, bottom }, roll }) {
  const canvas = element("canvas", { width: THUMBNAIL, height: THUMBNAIL, className: "crop" });
  const context = canvas.getContext("2d");
  const scale = THUMBNAIL / (1.3 * Math.max(right - left, bottom - top));
  context.translate(THUMBNAIL / 2, THUMBNAIL / 2);
  context.rotate((-Math.round(roll / 90) * Math.PI) / 2);
  context.scale(scale, scale);
  context.drawImage(pixels, -(left + right) / 2, -(top + bottom) / 2, width, height);
  return canvas;
}
