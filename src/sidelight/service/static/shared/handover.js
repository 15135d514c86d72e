// Shows a secret or a link that the server gives only once.

import { button } from "./actions.js";
import { ask } from "./dialogs.js";
import { div, element, warning } from "./dom.js";
import { input } from "./fields.js";

/** Resolves with true, once the dialog is closed. */
export async function handOver({ title, explanation, label, text, qr, warning: caution }) {
  const box = input(text, { readOnly: true, ariaLabel: label, onfocus: () => box.select() });
  const copy = button("Copy", async () => {
    box.select();
    if (!navigator.clipboard) throw new Error("This browser can't copy from here. Copy the marked text.");
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  });
  const content = [
    explanation,
    qr && element("img", { className: "qr", src: qr, alt: "The link as a QR code" }),
    div("toolbar", box, copy),
    warning(caution),
  ];
  await ask({ title, content, dismiss: "Done" });
  return true;
}
