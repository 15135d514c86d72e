// Modal dialogs. The browser keeps focus inside them and closes them on Escape.

import { element, mount } from "./dom.js";

export function openDialog(template) {
  const dialog = element("dialog");
  const parts = mount(dialog, template);
  dialog.setAttribute("aria-labelledby", `${template}-title`);
  const closed = new Promise((resolve) => dialog.addEventListener("close", resolve)).then(() =>
    dialog.remove(),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return { dialog, parts, closed };
}

export async function confirmed(question, consequence, action) {
  const { dialog, parts, closed } = openDialog("confirm");
  parts.question.textContent = question;
  parts.consequence.textContent = consequence;
  parts.yes.textContent = action;
  await closed;
  return dialog.returnValue === "yes";
}
