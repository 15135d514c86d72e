// Starts what this address and this browser stand for: an invitation, a door's kiosk, or the ordinary views.
// If the server fails half-way through loading them, the page loads again.

const TEMPLATES = ["shared", "capture", "try", "enroll", "people", "kiosk"];
const RETRY = 5000;

async function loadTemplates(folder) {
  const response = await fetch(`static/${folder}/templates.html`);
  if (!response.ok) throw new Error(`The templates could not be loaded (${response.status}).`);
  document.body.insertAdjacentHTML("beforeend", await response.text());
}

async function chooseModule() {
  if (location.hash.startsWith("#invite=")) return "./enroll/invitation.js";
  const { kioskWanted } = await import("./kiosk/pairing.js");
  return kioskWanted() ? "./kiosk/kiosk.js" : "./app.js";
}

// A link that is pasted over this page's address changes only its fragment.
addEventListener("hashchange", () => /^#(sign-in|pair|invite)=/.test(location.hash) && location.reload());

try {
  const [module] = await Promise.all([chooseModule(), ...TEMPLATES.map(loadTemplates)]);
  await import(module);
} catch (error) {
  document.querySelector("main").textContent = "The page could not be loaded. Trying again…";
  setTimeout(() => location.reload(), RETRY);
  throw error;
}
