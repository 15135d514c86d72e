// What an admin can do when the server doubts whose face a photo shows.

import { button } from "../shared/actions.js";
import { insist } from "../shared/dialogs.js";

/**
 * For a refusal to enroll under `person`: the `doubt` in words, and `choices`, each with a `label` and the
 * `person` and `force` to send next. Undefined if no choice would help.
 */
export function doubtAbout({ code, detail, other_person: other }, person, { isNew }) {
  const addToOther = { label: `Same person: ${isNew ? "merge with" : "add to"} ${other}`, person: other };
  const force = (label) => ({ label, person, force: true });
  return {
    different_person: {
      // For a new name the server says which photos disagree.
      doubt: isNew && detail ? detail : `This does not look like ${person}.`,
      choices: [force("It is the same person: save anyway")],
    },
    already_enrolled: {
      doubt: `This face is already enrolled as ${other}.`,
      choices: [addToOther, force("A twin or look-alike: save anyway")],
    },
    name_taken: {
      doubt: `${other} is already enrolled, under almost the same name.`,
      choices: [addToOther, force("Someone else: save anyway")],
    },
  }[code];
}

/** Runs `enroll({person, force})`. If the server doubts the face, asks in a dialog what to do, and does that. */
export async function enrollOrAsk(enroll, person, { isNew }) {
  try {
    return await enroll({ person });
  } catch (error) {
    const { doubt, choices } = doubtAbout(error.problem ?? {}, person, { isNew }) ?? {};
    if (!doubt) throw error;
    const choose = ({ person, force }) =>
      force ? enroll({ person, force }) : enrollOrAsk(enroll, person, { isNew: false });
    return insist({
      title: "Who is this?",
      content: [doubt],
      extra: (finish) =>
        choices.map((choice) => button(choice.label, async () => finish(await choose(choice)))),
    });
  }
}
