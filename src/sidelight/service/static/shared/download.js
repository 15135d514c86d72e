// Saves an answer as a file. A plain link could not send the session's header.

import { call } from "./api.js";
import { element } from "./dom.js";

const TIMEOUT = 600_000;
const KEEP_FOR = 60_000;

export async function download(path, query) {
  const read = async (response) => ({
    download: fileName(response.headers.get("Content-Disposition")),
    href: URL.createObjectURL(await response.blob()),
  });
  const link = element("a", await call("GET", path, { query, read, timeout: TIMEOUT }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_FOR);
}

function fileName(disposition) {
  const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/i);
  return encoded ? decodeURIComponent(encoded[1]) : disposition.match(/filename="?([^";]+)/)[1];
}
