// Building the page. Strings only ever become text nodes, so a name cannot become markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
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

/** Leaves equal text alone, as a screen reader announces every change to a live region. */
export function setText(node, text) {
  if (node.textContent !== (text ?? "")) node.textContent = text;
}

/** Wraps an action so that its failure is shown in `notice`. */
export function reportingTo(notice, action) {
  return async (...values) => {
    notice.textContent = "";
    try {
      await action(...values);
    } catch (error) {
      if (error.name === "AbortError") return;
      notice.textContent = error.message;
      notice.scrollIntoView({ block: "nearest" });
    }
  };
}

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** Runs one task at a time: starting the next, or leaving the view, aborts the last. */
export class Tasks {
  #view;
  #current = new AbortController();

  constructor(viewSignal) {
    this.#view = viewSignal;
  }

  next() {
    this.#current.abort();
    this.#current = new AbortController();
    return AbortSignal.any([this.#view, this.#current.signal]);
  }
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
