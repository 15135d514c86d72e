// Whether this browser is a door's kiosk. A cookie is the proof; the note here lets it start during an outage.

const NOTE = "sidelight-kiosk";

export function kioskWanted() {
  if (location.hash.startsWith("#pair=")) return true;
  return isKiosk() && !location.hash.startsWith("#sign-in=");
}

export function isKiosk() {
  return localStorage.getItem(NOTE) !== null;
}

export function noteKiosk(paired) {
  if (paired) localStorage.setItem(NOTE, "paired");
  else localStorage.removeItem(NOTE);
}
