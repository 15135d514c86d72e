// Hours of the week as the server writes them, such as "mon-fri 08:00-18:00, sat 09:00-13:00".
// A span is `{days, from, to}`, or text that was written some other way and is passed on as it is.

export const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

const DAY_OR_RANGE = `(?:${DAYS.join("|")})(?:-(?:${DAYS.join("|")}))?`;
const SPAN = new RegExp(`^(${DAY_OR_RANGE}(?:,${DAY_OR_RANGE})*) (\\d\\d:\\d\\d)-(\\d\\d:\\d\\d)$`);

export function readHours(text) {
  const matches = text.split(/(?<=\d)[,;] /).map((part) => part.match(SPAN));
  if (matches.includes(null)) return [text];
  return matches.map(([, days, from, to]) => ({
    days: days.split(",").flatMap(daysIn),
    from,
    to: to === "24:00" ? "00:00" : to,
  }));
}

function daysIn(range) {
  const [first, last = first] = range.split("-").map((day) => DAYS.indexOf(day));
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => DAYS[(first + step) % 7]);
}

export function writeHours(spans) {
  const written = ({ days, from, to }) => `${asRanges(days)} ${from}-${to === "00:00" ? "24:00" : to}`;
  return spans.map((span) => (typeof span === "string" ? span : written(span))).join("; ");
}

function asRanges(days) {
  const week = DAYS.map((day) => (days.includes(day) ? day : "")).join(" ");
  const runs = week.trim().split(/ {2,}/);
  return runs.map((run) => run.replace(/ (.* )?/, "-")).join(",");
}

export function hoursInWords(text) {
  if (!text) return "at any time";
  return text
    .replace(/\b[a-z]/g, (letter) => letter.toUpperCase())
    .replaceAll("-", "–")
    .replace(/,(?! )/g, ", ");
}
