// The fields of forms.

import { div, element, isolated, note } from "./dom.js";

let made = 0;

/** A control with its label above it, and small print below. */
export function field(label, control, help) {
  control.id = `field-${++made}`;
  const description = help && Object.assign(note(help), { id: `${control.id}-help` });
  if (description) control.setAttribute("aria-describedby", description.id);
  return div("stack field", element("label", { htmlFor: control.id }, label), control, description);
}

export function input(value, properties = {}) {
  return element("input", { dir: "auto", autocomplete: "off", value: value ?? "", ...properties });
}

/** `options` is a list of [value, label]. A present value that is not among them is kept. */
export function select(options, value, properties = {}) {
  const chosen = String(value ?? options[0]?.[0] ?? "");
  const listed = !chosen || options.some(([each]) => String(each) === chosen);
  const all = listed ? options : [...options, [chosen, chosen]];
  const choices = all.map(([each, label]) => new Option(label, each));
  return Object.assign(element("select", properties, ...choices), { value: chosen });
}

/** Options for things that are known by name, after one that stands for none. */
export function named(things, none) {
  return [...(none ? [["", none]] : []), ...things.map(({ name }) => [name, name])];
}

export function checkbox(checked = false, properties = {}) {
  return element("input", { type: "checkbox", checked, ...properties });
}

export function check(label, box, help) {
  const words = element("span", {}, isolated(label), help && note(help));
  return element("label", { className: "check" }, box, words);
}

/** A checkbox for each [value, label]. The result's `chosen()` lists the ticked values. */
export function checklist(title, options, ticked = [], className = "") {
  const boxes = options.map(([value]) => checkbox(ticked.includes(value), { value }));
  const list = div(
    `checklist ${className}`,
    ...options.map(([, label], index) => check(label, boxes[index])),
  );
  const group = element("fieldset", { hidden: !options.length }, element("legend", {}, title), list);
  return Object.assign(group, { chosen: () => boxes.filter((box) => box.checked).map((box) => box.value) });
}

/** The server shows an address with its password hidden, so it may be sent back only if it was edited. */
export function ifEdited(name, control, shown) {
  const address = control.value.trim();
  return address === (shown ?? "") ? {} : { [name]: address || null };
}
