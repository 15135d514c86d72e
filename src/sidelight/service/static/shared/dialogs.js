// Modal dialogs. The browser keeps focus inside them and closes them on Escape.

import { onSubmit } from "./actions.js";
import { element, fill, mount, paragraphs } from "./dom.js";

let opened = 0;

/** `parts.title` names the dialog. It goes away with the view that it was opened in. */
export function openDialog(template) {
  const dialog = element("dialog", { className: template });
  const parts = mount(dialog, template);
  parts.title.id = `dialog-title-${++opened}`;
  dialog.setAttribute("aria-labelledby", parts.title.id);
  parts.close.addEventListener("click", () => dialog.close());
  const closed = new Promise((resolve) => dialog.addEventListener("close", resolve)).then(() =>
    dialog.remove(),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return { dialog, parts, closed };
}

/**
 * A question or a form. Pressing `action` runs `submit`, and a failure keeps the dialog open and says why.
 * Resolves with what `submit` gave (true for nothing), or with false if the person backed out.
 * `extra(finish)` gives further buttons, whose work ends the dialog by calling `finish`.
 */
export async function ask({ title, content = [], action, danger, dismiss = "Cancel", submit, extra }) {
  const { dialog, parts, closed } = openDialog("question");
  let result = false;
  const finish = (value) => {
    result = value ?? true;
    dialog.close();
  };
  fill(parts.title, ...[title].flat());
  fill(parts.fields, ...paragraphs(content));
  fill(parts.extra, ...(extra?.(finish) ?? []));
  parts.close.textContent = dismiss;
  Object.assign(parts.action, {
    textContent: action,
    hidden: !action,
    className: danger ? "danger" : "primary",
  });

  // Closing would not stop the request, and its result would be lost.
  const working = () => dialog.querySelector("[aria-busy]");
  dialog.addEventListener("cancel", (event) => working() && event.preventDefault());
  const holdOpen = (event) => event.target === parts.close && working() && event.stopPropagation();
  dialog.addEventListener("click", holdOpen, { capture: true });
  onSubmit(parts.form, async () => action && finish(await submit?.()));
  // Enter alone must not confirm what cannot be undone.
  ((!danger && parts.fields.querySelector("input, select, textarea")) || parts.close).focus();
  await closed;
  return result;
}

/** Like `ask`, for a step in the middle of other work: backing out ends that work, quietly. */
export async function insist(question) {
  const result = await ask(question);
  if (!result) throw new DOMException("The person backed out.", "AbortError");
  return result;
}
