// Numbers in words. The API names the picture's sides; the page names the person's own, as a mirror shows them.

export const OUTCOMES = {
  match: { label: "Match", tone: "good" },
  no_match: { label: "No match", tone: "bad" },
  not_live: { label: "Not live", tone: "bad" },
  locked_out: { label: "Delayed", tone: "bad" },
  no_face: { label: "No face", tone: "hint" },
  several_faces: { label: "Several faces", tone: "hint" },
  too_dark: { label: "Too dark", tone: "hint" },
  too_small: { label: "Too small", tone: "hint" },
};

export const TURN_PROMPTS = {
  left: "Turn your head to your left",
  right: "Turn your head to your right",
  up: "Tilt your head up",
  down: "Tilt your head down",
};

// Rarer odds than these are extrapolated, so the words stop here and only the number goes on.
const RAREST_POWER = 6;
const NOTICEABLE_DEGREES = 10;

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

export function when(isoTime) {
  return new Date(isoTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}
