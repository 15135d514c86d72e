// The enrollment view: a name, consent and photos, and saving them.

import { findPerson } from "../people/search.js";
import { attempt } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { div, element, fill, isolated, link, mount } from "../shared/dom.js";
import { afterTyping } from "../shared/lists.js";
import { Tasks } from "../shared/tasks.js";
import { counted } from "../shared/words.js";
import { Collector } from "./collector.js";
import { doubtAbout } from "./doubts.js";
import { batches } from "./tray.js";

let nextName = "";

export function enrollMoreOf(name) {
  nextName = name;
  location.hash = "#enroll";
}

export function enrollView(root, { session, signal, beforeLeaving }) {
  const { limits } = session;
  const { consent_statement: statement } = session.settings;
  const view = mount(root, "enroll-view");
  const lookups = new Tasks(signal);
  // Each offers to overrule the server for some `photos`, under the name that they were checked against.
  let offers = [];

  const collector = new Collector(view.collector, {
    statement,
    limits,
    signal,
    verb: "Save",
    save: () => save(collector.tray.photos, { person: name.value.trim() }),
    changed: () => withdraw(offers.filter(({ photos }) => !photos.some(isInTray))),
  });
  const { parts, tray } = collector;
  const { name, known } = mount(parts.who, "enroll-name");

  function isInTray(photo) {
    return tray.photos.includes(photo);
  }

  function withdraw(stale) {
    for (const { buttons } of stale) buttons.remove();
    offers = offers.filter((offer) => !stale.includes(offer));
  }

  async function save(photos, { person, force }) {
    const isNew = !(await findPerson(person, signal));
    const answers = [];
    const refusals = [];
    try {
      for (const batch of batches(photos.filter(isInTray), limits)) {
        const answer = await upload(batch, { person, force });
        const refused = answer.skipped.map((each) => ({ ...each, photo: batch[each.index] }));
        tray.remove(batch.filter((photo) => !refused.some((each) => each.photo === photo)));
        refusals.push(...refused);
        if (answer.person) answers.push(answer);
      }
    } finally {
      if (answers.length || refusals.length) await report(photos, person, isNew, answers, refusals);
    }
  }

  /** An answer without a `person` stored nothing. */
  async function upload(batch, fields) {
    const image = batch.map((photo) => photo.image);
    const form = { ...fields, image, consent: `Confirmed on the web page: ${statement}` };
    return call("POST", "photos", { form }).catch((error) => {
      const { skipped = [], ...problem } = error.problem;
      if (!skipped.length && !doubtAbout(problem, fields.person, {})) throw error;
      // Photos that disagree are doubted together, and one with no reason of its own shares the request's.
      const apart = skipped.filter(({ code }) => code !== "different_person" || problem.code !== code);
      const refusal = (index) => apart.find((each) => each.index === index) ?? { ...problem, index };
      return { skipped: batch.map((_, index) => refusal(index)) };
    });
  }

  async function report(sent, person, isNew, answers, refusals) {
    const standing = offers.filter(({ photos }) => !photos.some((photo) => sent.includes(photo)));
    withdraw(offers.filter((offer) => !standing.includes(offer)));
    fill(parts.reasons, ...standing.map(({ buttons }) => buttons.parentElement));
    if (answers.length) showSaved(answers);

    const doubted = (refusal) => doubtAbout(refusal, person, { isNew: isNew && !answers.length });
    for (const [doubt, alike] of Map.groupBy(refusals, (refusal) => doubted(refusal)?.doubt)) {
      const photos = alike.map(({ photo }) => photo);
      if (doubt) {
        offer(photos, doubted(alike[0]));
      } else {
        for (const { photo, reason, detail } of alike) collector.leftOut(photo.name, reason ?? detail);
        tray.remove(photos);
      }
    }
    tray.doubt(offers.flatMap(({ photos }) => photos));
    if (answers.length && !tray.photos.length) finish(answers.at(-1));
    else await lookUpName();
  }

  function offer(photos, { doubt, choices }) {
    const choice = ({ label, ...fields }) => {
      const control = element("button", { type: "button" }, label);
      control.addEventListener("click", () => collector.saving(parts.save, () => save(photos, fields)));
      return control;
    };
    const buttons = div("actions", ...choices.map(choice));
    const names = photos.map((photo) => photo.name).join(", ");
    collector.explain(element("p", {}, "Not saved: ", isolated(names), `. ${doubt}`), buttons);
    offers.push({ photos, buttons });
  }

  function showSaved(answers) {
    const { person } = answers[0];
    const added = answers.flatMap((answer) => answer.added).length;
    const words = added
      ? [`Saved ${counted(added, "photo")} of `, isolated(person), "."]
      : ["Nothing new: ", isolated(person), " already has these photos."];
    fill(parts.saved, element("span", {}, ...words));
  }

  function finish({ coverage }) {
    const next = link("#try", "Try it", "button");
    parts.form.reset();
    known.textContent = "";
    collector.stored = coverage.covered;
    parts.saved.append(next);
    next.focus();
    (parts.reasons.lastChild ?? parts.saved).scrollIntoView({ block: "nearest" });
  }

  async function lookUpName() {
    const person = await findPerson(name.value.trim(), lookups.next());
    known.textContent = person ? `Already has ${counted(person.photos, "photo")}` : "";
    collector.stored = person?.coverage.covered ?? [];
  }

  name.addEventListener("input", () => {
    withdraw(offers);
    tray.doubt([]);
  });
  // A failed look-up costs only the note, and its message would push aside those that matter.
  afterTyping(name, () => lookUpName().catch(() => {}));
  beforeLeaving(
    () =>
      !collector.unsaved ||
      ask({
        title: `Discard ${counted(collector.unsaved, "photo")}?`,
        content: [parts.fields.disabled ? "Saving has not finished." : "Nothing is stored until you save."],
        dismiss: "Stay",
        action: "Discard",
        danger: true,
      }),
  );

  name.value = nextName;
  nextName = "";
  if (name.value) attempt(root, lookUpName);
}
