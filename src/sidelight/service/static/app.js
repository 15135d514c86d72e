// Signs in, then shows the view that the address names.

import { isKiosk, noteKiosk } from "./kiosk/pairing.js";
import { routeFor, sectionLinks, tabLinks } from "./routes.js";
import { alertNear, onClick, onSubmit } from "./shared/actions.js";
import { call, callAs } from "./shared/api.js";
import { insist } from "./shared/dialogs.js";
import { fill, mount, showMessage, takeFromAddress } from "./shared/dom.js";
import { currentSession, sessionHeaders, signIn, signInFields, signOut } from "./shared/session.js";
import { pause } from "./shared/tasks.js";

const RETRY = 2000;
const main = document.querySelector("main");
const nav = document.querySelector("nav");
const tabs = document.querySelector(".tabs");
const account = document.querySelector(".account");

let session = null;
let shown = { controller: new AbortController(), mayLeave: () => true };

function show(problem = "") {
  shown.controller.abort();
  shown = { controller: new AbortController(), mayLeave: () => true, hash: location.hash };
  const admin = session?.key.role === "admin";
  const route = routeFor(admin && location.hash);
  fill(nav, ...sectionLinks(route)).hidden = !admin;
  fill(tabs, ...tabLinks(route)).hidden = !tabs.children.length;
  account.hidden = !session;
  alertNear(main).replaceChildren();
  if (session) {
    account.querySelector("bdi").textContent = session.key.label;
    const beforeLeaving = (check) => (shown.mayLeave = check);
    route.view(main, { session, signal: shown.controller.signal, beforeLeaving, ...route.options });
  } else {
    signInView(problem);
  }
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · sidelight`;
  scrollTo(0, 0);
  heading.focus({ preventScroll: true });
}

function signInView(problem) {
  const parts = mount(main, "sign-in");
  const { fields, submit } = signInFields();
  fill(parts.fields, ...fields);
  parts.problem.textContent = problem;
  onSubmit(parts.form, async () => {
    await submit();
    session = await currentSession();
    show(session ? "" : "The browser did not keep the session. Allow cookies for this address.");
  });
}

async function renew() {
  const { fields, submit } = signInFields();
  const why =
    "This change needs a fresh sign-in, so that nobody can make it from a browser that was left open.";
  await insist({ title: "Sign in again", content: [why, ...fields], action: "Sign in", submit });
  Object.assign(session, await currentSession());
}

/** An outage is no reason to ask for a key, so this waits it out. */
async function onceReachable(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!error.passing) throw error;
      showMessage("Waiting for the server", error.message, "This page goes on by itself when it answers.");
      await pause(RETRY);
    }
  }
}

/** Tablets may clear a page's storage, but they keep the kiosk's cookie. */
function hasKioskCookie() {
  const ask = () => call("GET", "kiosk", { keyless: true });
  return onceReachable(ask).then(Boolean, () => false);
}

async function start() {
  const secret = takeFromAddress("sign-in=");
  let problem = "";
  const remember = (error) => {
    problem = error.message;
    return null;
  };
  if (secret) await onceReachable(() => signIn(secret)).catch(remember);
  session = await onceReachable(currentSession).catch(remember);
  noteKiosk(!session && (await hasKioskCookie()));
  if (isKiosk()) location.reload();
  else show(problem);
}

function leave(problem) {
  session = null;
  show(problem);
}

addEventListener("hashchange", async () => {
  // Links that carry a secret load the page anew.
  if (location.hash.includes("=")) return;
  if (await shown.mayLeave()) show();
  else history.pushState(null, "", shown.hash);
});
onClick(account.querySelector("button"), async () => {
  if (!(await shown.mayLeave())) return;
  await signOut().then(
    () => leave(),
    (error) => leave(error.message),
  );
});
callAs({
  headers: sessionHeaders,
  refused: () => session && leave("The session has ended. Sign in again."),
  renew,
});
start();
