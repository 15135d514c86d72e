// Finding enrolled people by name.

import { call } from "../shared/api.js";
import { div, element } from "../shared/dom.js";
import { field, input } from "../shared/fields.js";
import { afterTyping } from "../shared/lists.js";

const SUGGESTIONS = 20;
const LARGEST_PAGE = 1000;

/** The summary of the person with exactly this name, if there is one. */
export async function findPerson(name, signal) {
  if (!name) return undefined;
  const { people } = await call("GET", "people", { query: { search: name, limit: LARGEST_PAGE }, signal });
  return people.find((person) => person.name === name.normalize());
}

/** A field for an enrolled person's name, with suggestions. `chosen()` gives the name, or throws if nobody has it. */
export function personField(label, value, { except } = {}) {
  const box = input(value, { required: true });
  const node = field(label, box);
  const suggestions = element("datalist", { id: `${box.id}-names` });
  const matches = async () => {
    const { people } = await call("GET", "people", {
      query: { search: box.value.trim(), limit: SUGGESTIONS },
    });
    return people.map(({ name }) => name).filter((name) => name !== except);
  };
  // Without suggestions the name can still be typed, and a fault shows when the form is sent.
  const suggest = () =>
    matches().then(
      (names) => suggestions.replaceChildren(...names.map((name) => new Option(name))),
      () => {},
    );
  box.setAttribute("list", suggestions.id);
  afterTyping(box, suggest);
  suggest();

  async function chosen() {
    const typed = box.value.trim();
    const person = typed !== except && (await findPerson(typed));
    if (!person)
      throw new Error(
        `Nobody${except ? " else" : ""} is enrolled as “${typed}”. Choose a name from the list.`,
      );
    return person.name;
  }
  return Object.assign(div("", node, suggestions), { chosen });
}
