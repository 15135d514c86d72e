// Signs in, then shows the view that the address names.

import { currentSession, signIn, signOut } from "./api.js";
import { attemptsView } from "./attempts.js";
import { mount, onSubmit, reportingTo } from "./dom.js";
import { enrollView } from "./enroll.js";
import { peopleView } from "./people.js";
import { tryView } from "./try.js";

const VIEWS = { "#try": tryView, "#enroll": enrollView, "#people": peopleView, "#attempts": attemptsView };
const main = document.querySelector("main");
const nav = document.querySelector("nav");
const account = document.querySelector(".account");

let session = null;
let shown = new AbortController();

function show(problem = "") {
  shown.abort();
  shown = new AbortController();
  const admin = session?.key.role === "admin";
  nav.hidden = !admin;
  account.hidden = !session;
  if (session) {
    const route = admin && location.hash in VIEWS ? location.hash : "#try";
    for (const link of nav.children) link.ariaCurrent = link.hash === route ? "page" : null;
    account.querySelector("bdi").textContent = session.key.label;
    VIEWS[route](main, { session, signal: shown.signal });
  } else {
    signInView(problem);
  }
  const heading = main.querySelector("h1");
  document.title = `${heading.textContent} · sidelight`;
  heading.focus();
}

function signInView(problem) {
  const parts = mount(main, "sign-in");
  parts.problem.textContent = problem;
  const enter = async () => {
    await signIn(parts.secret.value.trim());
    session = await currentSession();
    show(session ? "" : "The browser did not keep the session. Allow cookies for this address.");
  };
  onSubmit(parts.form, reportingTo(parts.problem, enter));
}

async function start() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  let problem = "";
  const remember = (error) => {
    problem = error.message;
    return null;
  };
  if (secret) {
    history.replaceState(null, "", location.pathname);
    await signIn(secret).catch(remember);
  }
  session = await currentSession().catch(remember);
  show(problem);
}

function leave(problem) {
  session = null;
  show(problem);
}

addEventListener("hashchange", () => (location.hash.startsWith("#sign-in=") ? start() : show()));
addEventListener("signed-out", () => session && leave("The session has ended. Sign in again."));
account.querySelector("button").addEventListener("click", () => {
  signOut().then(
    () => leave(),
    (error) => leave(error.message),
  );
});
start();
