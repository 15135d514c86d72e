// Outcomes, numbers and times in words.
// The API names the picture's sides; the page names the person's own, as a mirror shows them.

/** `label` is for a badge or the log, and `headline` for the person at the camera. */
export const OUTCOMES = {
  match: { label: "Match", tone: "good" },
  no_match: { label: "No match", tone: "bad", headline: "Not recognised" },
  not_live: { label: "Not live", tone: "bad", headline: "The check failed" },
  ambiguous: { label: "Ambiguous", tone: "hint", headline: "Not sure who this is" },
  refused: { label: "Refused", tone: "bad", headline: "No entry" },
  not_allowed: { label: "Not allowed here", tone: "bad", headline: "No entry" },
  out_of_hours: { label: "Out of hours", tone: "bad", headline: "No entry" },
  suspended: { label: "Suspended", tone: "bad", headline: "No entry" },
  past_last_day: { label: "Past last day", tone: "bad", headline: "No entry" },
  locked_out: { label: "Delayed", tone: "bad", headline: "Please wait" },
  slowed: { label: "Door slowed", tone: "bad", headline: "Please wait" },
  not_checked: { label: "Liveness unknown", tone: "hint" },
  unknown_person: { label: "Unknown name", tone: "bad" },
  challenge_missing: { label: "No head-turn check", tone: "bad" },
  challenge_invalid: { label: "Invalid head-turn check", tone: "bad" },
  challenge_expired: { label: "Head-turn check ran out", tone: "hint" },
  forbidden: { label: "Not for this key", tone: "bad" },
  no_face: { label: "No face", tone: "hint", headline: "Nobody in view" },
  several_faces: { label: "Several faces", tone: "hint", headline: "One at a time" },
  too_dark: { label: "Too dark", tone: "hint", headline: "Too dark to tell" },
  too_bright: { label: "Too bright", tone: "hint", headline: "Too bright to tell" },
  too_small: { label: "Too small", tone: "hint", headline: "Come closer" },
};

/** An outcome that this page does not know is a refusal. */
export function outcomeInWords(outcome) {
  return { label: sentence(outcome), tone: "bad", headline: "Not accepted", ...OUTCOMES[outcome] };
}

/** What the person at the camera should do next. */
export function adviceFor({ accepted, advice, retry_after: wait, unlocked }) {
  if (accepted) return unlocked === false ? "The door did not unlock. Please ask for help." : "";
  if (wait) return `Too many attempts have failed. Wait ${waitInWords(wait)}, then try again.`;
  return advice ?? "Face the camera in even light, and try again. Someone new must enroll first.";
}

/** One of the API's identifiers, such as `erased_photos`, as words. */
export function sentence(identifier) {
  return identifier[0].toUpperCase() + identifier.slice(1).replaceAll("_", " ");
}

/** The ways to tell a person from a photo, strictest first. */
export const LIVENESS = {
  challenge: "Ask for head turns",
  required: "Check every face; refuse if that can't be done",
  auto: "Check where possible",
  off: "Don't check: a photo passes",
};

// Rarer odds than these are extrapolated, so the words stop here and only the number goes on.
const RAREST_POWER = 6;
const NOTICEABLE_DEGREES = 10;

/** For an accepted face only: beside a refusal, long odds would read like a pass. */
export function oddsInWords(score) {
  if (score < 1) return "Strangers often match this well.";
  const odds = 10 ** Math.min(Math.floor(score), RAREST_POWER);
  return `A stranger would match this well less than 1 time in ${odds.toLocaleString("en")}.`;
}

/** Rounded down, so that a refused score never reads as if it had reached the bar. */
export function scoreInFigures(score) {
  return (Math.floor(score * 10) / 10).toFixed(1);
}

export function angleInWords({ yaw, pitch }) {
  const side = (degrees, positive, negative) =>
    Math.abs(degrees) >= NOTICEABLE_DEGREES &&
    `${Math.round(Math.abs(degrees) / 5) * 5}° ${degrees > 0 ? positive : negative}`;
  return (
    [side(yaw, "right", "left"), side(pitch, "up", "down")].filter(Boolean).join(", ") || "Facing the camera"
  );
}

export function lightInWords({ level, side }) {
  const amount = level < 0.15 ? "Dark" : level < 0.3 ? "Dim" : level < 0.8 ? "Good" : "Very bright";
  return `${amount}, ${{ even: "even", left: "from the right", right: "from the left" }[side]}`;
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

function waitInWords(seconds) {
  return seconds > 90 ? counted(Math.ceil(seconds / 60), "minute") : counted(Math.ceil(seconds), "second");
}

/** Without a `timeZone`, these use the browser's. */
export function when(isoTime, timeZone) {
  return new Date(isoTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", timeZone });
}

export function timeOfDay(isoTime, timeZone) {
  return new Date(isoTime).toLocaleTimeString(undefined, { timeStyle: "medium", timeZone });
}

/** A day of the calendar, such as "2027-03-01", which is the same in every time zone. */
export function day(isoDate) {
  return new Date(isoDate).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
}
