// Signing in and out. A session is a cookie together with a token that only this origin can read.

import { call } from "./api.js";
import { element } from "./dom.js";
import { field, input } from "./fields.js";

const TOKEN = "sidelight-session";

export function sessionHeaders() {
  return { "X-Session-Token": localStorage.getItem(TOKEN) ?? "" };
}

/** `secret` is a key, or a sign-in link, whole or in part. */
export async function signIn(secret) {
  const { token } = await call("POST", "session", { json: { secret }, keyless: true, changes: false });
  localStorage.setItem(TOKEN, token);
}

export function forgetSession() {
  localStorage.removeItem(TOKEN);
}

export function signOut() {
  return call("DELETE", "session", { keyless: true }).finally(forgetSession);
}

/** The key and the server's limits, with an admin's `settings`; or null when signed out. */
export async function currentSession() {
  if (!localStorage.getItem(TOKEN)) return null;
  try {
    const session = await call("GET", "session", { keyless: true });
    return { ...session, settings: session.key.role === "admin" && (await call("GET", "settings")) };
  } catch (error) {
    if (error.status === 401) return null;
    throw error;
  }
}

/** How to get a link, and the box to paste it in. `submit` signs in with what is in the box. */
export function signInFields() {
  const command = element("code", { className: "command" }, "…");
  const secret = input("", { type: "password", required: true });
  call("GET", "sign-in").then(
    (answer) => (command.textContent = answer.command),
    (error) => (command.textContent = error.message),
  );
  const fields = [
    element("p", { className: "quiet" }, "To get a sign-in link, run this where sidelight runs:"),
    command,
    field("Or paste a key or a link", secret),
  ];
  return { fields, submit: () => signIn(secret.value.trim()) };
}
