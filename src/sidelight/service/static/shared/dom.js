// Building the page. Strings only ever become text nodes, so a name cannot become markup.

/** Falsy children are left out, so that a child can be written as `condition && child`. */
export function element(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.filter(Boolean));
  return node;
}

export function div(className, ...children) {
  return element("div", { className }, ...children);
}

/** Small print. */
export function note(...children) {
  return element("p", { className: "quiet small" }, ...children);
}

/** Nothing, if there are no words. */
export function warning(...words) {
  return words[0] && element("p", { className: "notice hint" }, ...words);
}

/** A list of terms, each with a description or a list of them. Terms without one are left out. */
export function facts(terms) {
  const pair = ([term, value]) => [element("dt", {}, term), element("dd", {}, ...[value].flat())];
  return element(
    "dl",
    {},
    ...Object.entries(terms)
      .filter(([, value]) => value)
      .flatMap(pair),
  );
}

export function badge({ label, tone = "" }) {
  return element("span", { className: `badge ${tone}` }, label);
}

/** Keeps a right-to-left name from reordering the words around it. */
export function isolated(text) {
  return element("bdi", {}, text);
}

/** Makes a paragraph of each string, and leaves nodes as they are. */
export function paragraphs(content) {
  return content.map((each) => (each && typeof each === "string" ? element("p", {}, each) : each));
}

export function link(href, words, className = "") {
  return element("a", { href, className }, words);
}

export function fromTemplate(id) {
  return document.getElementById(id).content.cloneNode(true);
}

/** Fills `root` from a template, and returns its elements by their `data-part`. */
export function mount(root, id) {
  root.replaceChildren(fromTemplate(id));
  return Object.fromEntries(
    [...root.querySelectorAll("[data-part]")].map((node) => [node.dataset.part, node]),
  );
}

/** Shows a message in place of any view. */
export function showMessage(title, ...content) {
  const parts = mount(document.querySelector("main"), "message");
  parts.title.textContent = title;
  fill(parts.words, ...paragraphs(content));
  parts.title.focus();
}

/** Leaves equal text alone, as a screen reader announces every change to a live region. */
export function setText(node, text) {
  if (node.textContent !== (text ?? "")) node.textContent = text;
}

/** The secret after `#prefix` in the address. It is removed, so that it stays out of the history. */
export function takeFromAddress(prefix) {
  if (!location.hash.startsWith(`#${prefix}`)) return null;
  const secret = location.hash.slice(1 + prefix.length);
  history.replaceState(null, "", location.pathname);
  return secret;
}
