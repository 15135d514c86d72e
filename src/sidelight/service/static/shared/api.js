// Calls to the HTTP API. Every call has a time limit, and every failure has words for the person.

const TIMEOUT = 15_000;
const SLOWEST_BYTES_PER_MILLISECOND = 20;

let caller;

/**
 * Says who this page calls as. `prefix` goes before each path, and `headers()` gives the credentials.
 * `refused()` is called when those stop working, and `renew()` when the server wants a fresh sign-in.
 */
export function callAs(given) {
  caller = { prefix: "", headers: () => ({}), refused() {}, ...given };
}

class ApiError extends Error {
  /** `problem` is the answer's body: a `code`, a `detail`, and whatever else the route adds. */
  constructor(status, problem) {
    super(problem.detail);
    this.status = status;
    this.code = problem.code;
    this.problem = problem;
  }

  /** Whether the same request may well succeed in a moment. */
  get passing() {
    return [0, 408].includes(this.status) || this.status >= 500 || this.code === "rate_limited";
  }
}

/**
 * Resolves with the answer's JSON, or with what `read(response)` makes of it. A call that `changes` nothing
 * can simply be made again after a timeout. With `keyless`, a 401 is about the request, not the caller.
 */
export async function call(method, path, options = {}) {
  try {
    return await send(method, path, options);
  } catch (error) {
    if (error.status === 401 && !options.keyless) caller.refused();
    if (error.code !== "fresh_sign_in_needed") throw error;
    await caller.renew();
    return send(method, path, options);
  }
}

async function send(method, path, options) {
  const { query = {}, form, json, signal, read = readJson, changes = method !== "GET" } = options;
  const headers = { ...caller.headers(), ...(json && { "Content-Type": "application/json" }) };
  const body = json ? JSON.stringify(json) : form && filled(new FormData(), form);
  const address = `v1/${caller.prefix}${path}`.replace(/\/$/, "");
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), (options.timeout ?? TIMEOUT) + uploadTime(form));
  try {
    const response = await fetch(`${address}?${filled(new URLSearchParams(), query)}`, {
      method,
      headers,
      body,
      signal: AbortSignal.any([limit.signal, signal].filter(Boolean)),
    });
    if (!response.ok) throw new ApiError(response.status, await problemIn(response));
    const answer = await read(response);
    signal?.throwIfAborted();
    return answer;
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof ApiError ? error : noAnswer(limit.signal.aborted && changes);
  } finally {
    clearTimeout(timer);
  }
}

function readJson(response) {
  return response.status === 204 ? null : response.json();
}

/** A list repeats its field, and an empty value leaves it out. */
function filled(target, fields) {
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) if ((value ?? "") !== "") target.append(name, value);
  }
  return target;
}

function uploadTime(form) {
  const bytes = [form?.image ?? []].flat().reduce((sum, image) => sum + image.size, 0);
  return bytes / SLOWEST_BYTES_PER_MILLISECOND;
}

/** A proxy's error pages are not in the API's form. */
async function problemIn(response) {
  const problem = await response.json().catch(() => null);
  if (typeof problem?.detail === "string") return problem;
  if (response.status === 413) return { detail: "That is too large for the server. Use a smaller photo." };
  return { detail: `The server is not available (error ${response.status}). Try again in a moment.` };
}

function noAnswer(mayHaveHappened) {
  const detail = mayHaveHappened
    ? "The server did not answer in time, but may still have done it. Check before you try again."
    : "The server does not answer. Check the network and that sidelight is running, then try again.";
  return new ApiError(0, { code: "unreachable", detail });
}

/** The faces in a picture, largest first. With `reference`, each has the `flaw` that would bar enrolling it. */
export async function detect(image, signal, { reference } = {}) {
  return (await call("POST", "detect", { form: { image, reference }, signal, changes: false })).faces;
}

/** The server answers a lockout with an error, but to the person it is a refusal like any other. */
export function lockoutAsDecision(error) {
  if (error.code !== "locked_out") throw error;
  return { accepted: false, outcome: "locked_out", advice: error.message };
}
