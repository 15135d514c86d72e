// What every button and form does: it acts once, shows that it is busy, and reports a failure next to itself.

import { element } from "./dom.js";
import { wasAborted } from "./tasks.js";

const DOUBLE_TAP = { milliseconds: 350, pixels: 24 };

/** The alert of the nearest dialog, form or view around a node. */
export function alertNear(node) {
  return node?.querySelector(":scope > [role=alert]") ?? (node && alertNear(node.parentElement));
}

/** Runs `work`, and shows its failure near `node`. */
export async function attempt(node, work) {
  const alert = alertNear(node);
  alert?.replaceChildren();
  try {
    await work();
  } catch (error) {
    // An ended session has replaced the view with the sign-in form, which says so.
    if (wasAborted(error) || !alert || (error.status === 401 && !node.isConnected)) return;
    alert.textContent = error.message;
    alert.scrollIntoView({ block: "nearest" });
  }
}

/** Until `work` ends, `control` spins and ignores further presses, and the fields in `locked` can't be edited. */
export async function busy(control, work, locked) {
  if (control.ariaBusy === "true") return;
  const focused = document.activeElement;
  const show = (working) => {
    control.ariaBusy = control.ariaDisabled = working ? "true" : null;
    if (locked) locked.disabled = working;
  };
  show(true);
  await attempt(control, work);
  show(false);
  // Disabling a field takes the focus from it.
  if (locked && document.activeElement === document.body) focused.focus({ preventScroll: true });
}

export function onClick(control, work) {
  control.addEventListener("click", () => busy(control, work));
  return control;
}

export function button(label, work, className = "") {
  return onClick(element("button", { type: "button", className }, label), work);
}

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    busy(form.querySelector("[type=submit]"), work, form.querySelector("fieldset"));
  });
}

let lastTap;

/** Browsers count a mouse's clicks, but not all of them count taps. */
function isSecondClick(event) {
  if (event.detail !== 1 || !matchMedia("(pointer: coarse)").matches) return event.detail > 1;
  const before = lastTap;
  lastTap = event;
  return (
    before?.target.closest("button") &&
    event.timeStamp - before.timeStamp < DOUBLE_TAP.milliseconds &&
    Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY) < DOUBLE_TAP.pixels
  );
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

// The first click may be dealt with before the second comes, which would land on whatever is there by then.
addEventListener("click", (event) => isSecondClick(event) && swallow(event), { capture: true });
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), {
  capture: true,
});
