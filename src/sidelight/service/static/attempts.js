// The attempt log, and the delays that are in force.

import { call } from "./api.js";
import { Tasks, element, mount, onSubmit, reportingTo } from "./dom.js";
import { OUTCOMES, scoreInFigures, when } from "./words.js";

export function attemptsView(root, { signal }) {
  const parts = mount(root, "attempts-view");
  const attempt = (action) => reportingTo(parts.problem, action);
  const tasks = new Tasks(signal);
  let older = null;

  async function load(before) {
    const query = { person: parts.person.value.trim(), outcome: parts.outcome.value, before };
    const { attempts, next_before: next } = await call("GET", "attempts", { query, signal: tasks.next() });
    if (!before) parts.rows.replaceChildren();
    parts.rows.append(...attempts.map(row));
    parts.empty.hidden = parts.rows.children.length > 0;
    older = next;
    parts.more.hidden = !older;
  }

  async function loadLockouts() {
    const { lockouts } = await call("GET", "lockouts", { signal });
    parts.lockouts.replaceChildren(...lockouts.map(lockoutNotice));
  }

  function lockoutNotice({ person, key, key_id: keyId, failures, locked_until: until }) {
    const lift = async () => {
      await call("DELETE", "lockouts", { query: { person, key_id: keyId } });
      await loadLockouts();
    };
    const text = [
      `${failures} attempts as `,
      isolated(person),
      " failed at ",
      isolated(key),
      `. The next must wait until ${when(until)}.`,
    ];
    const button = element("button", { className: "plain", onclick: attempt(lift) }, "Lift the delay");
    return element("li", { className: "notice hint spread" }, element("span", {}, ...text), button);
  }

  const refresh = attempt(() => Promise.all([load(), loadLockouts()]));
  parts.outcome.append(...Object.entries(OUTCOMES).map(([value, { label }]) => new Option(label, value)));
  parts.outcome.addEventListener("change", refresh);
  onSubmit(parts.filter, refresh);
  parts.more.addEventListener(
    "click",
    attempt(() => load(older)),
  );
  refresh();
}

/** Keeps right-to-left names from reordering the words around them. */
function isolated(text) {
  return element("bdi", {}, text);
}

function row({ at, key, action, person, outcome, score, live }) {
  const { label, tone } = OUTCOMES[outcome];
  const labelled = (name, ...content) => {
    const cell = element("td", {}, ...content);
    cell.dataset.label = name;
    return cell;
  };
  return element(
    "tr",
    {},
    element("td", {}, isolated(person ?? "—")),
    element("td", {}, element("span", { className: `badge ${tone}` }, label)),
    element("td", {}, when(at)),
    labelled("Score", score === null ? "—" : scoreInFigures(score)),
    labelled("Liveness:", live === null ? "not checked" : live ? "passed" : "failed"),
    element("td", {}, isolated(key), ` · ${action}`),
  );
}
