// Calls to the HTTP API. A session is a cookie together with a token that only this origin can read.

const TOKEN = "sidelight-session";

export class ApiError extends Error {
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }

  /** Whether the same request may well succeed in a moment. */
  get passing() {
    return [0, 429, 503].includes(this.status);
  }
}

async function send(method, path, { query = {}, form, json, signal } = {}) {
  const headers = { "X-Session-Token": localStorage.getItem(TOKEN) ?? "" };
  if (json) headers["Content-Type"] = "application/json";
  const body = json ? JSON.stringify(json) : form && formData(form);
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const response = await fetch(`v1/${path}?${search}`, { method, headers, body, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new ApiError(0, "unreachable", "The server does not answer. Is sidelight serve still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  if (response.status === 401 && path !== "session") dispatchEvent(new Event("signed-out"));
  throw new ApiError(response.status, problem.code, problem.detail);
}

function formData(fields) {
  const data = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) data.append(name, value);
  }
  return data;
}

export async function call(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

export async function signIn(secret) {
  localStorage.setItem(TOKEN, (await call("POST", "session", { json: { secret } })).token);
}

export async function signOut() {
  await call("DELETE", "session").finally(() => localStorage.removeItem(TOKEN));
}

/** The key and the server's limits, or null when signed out. */
export async function currentSession() {
  if (!localStorage.getItem(TOKEN)) return null;
  return call("GET", "session").catch((error) => {
    if (error.status !== 401) throw error;
    return null;
  });
}

export async function detect(image, signal) {
  return (await call("POST", "detect", { form: { image }, signal })).faces;
}

export async function showCrop(image, photoId) {
  const crop = await (await send("GET", `photos/${photoId}/crop`)).blob();
  image.src = URL.createObjectURL(crop);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
}

export async function downloadExport(person) {
  const response = await send("GET", "export", { query: { person } });
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/)[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
