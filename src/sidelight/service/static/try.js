// The try-out view: live recognition, one photo, or the head-turn check.

import { call, detect } from "./api.js";
import { runChallenge } from "./challenge.js";
import { Tasks, mount, reportingTo } from "./dom.js";
import { acceptPhotos, checkSize } from "./files.js";
import { Verdict } from "./verdict.js";
import { Viewfinder } from "./viewfinder.js";

export function tryView(root, { session, signal }) {
  const parts = mount(root, "try-view");
  const { role, require_challenge: needsChallenge } = session.key;
  // Only an admin's frames can stay out of the attempt log, so other keys are identified on request.
  const live = role === "admin" && !needsChallenge;
  const tasks = new Tasks(signal);
  const verdict = new Verdict(parts.verdict);
  const viewfinder = new Viewfinder(parts.viewfinder, {
    signal,
    idlePrompt: needsChallenge ? "Start the camera" : "Start the camera, or drop a photo here",
    restart: exclusively(watch),
  });

  /** Each action ends the one before it, and a failure leaves no earlier result on show. */
  function exclusively(action) {
    return reportingTo(parts.problem, async (value) => {
      const task = tasks.next();
      try {
        await action(task, value);
      } catch (error) {
        if (!task.aborted) rest();
        throw error;
      }
    });
  }

  function showButtons() {
    const { running } = viewfinder.camera;
    parts.camera.textContent = running ? "Stop camera" : "Start camera";
    parts.camera.classList.toggle("primary", !running);
    parts.identify.hidden = live || needsChallenge || !running;
  }

  function rest() {
    viewfinder.clear();
    showButtons();
    verdict.wait(
      "Ready",
      needsChallenge ? "This key needs the head-turn check." : "The result appears here.",
    );
  }

  async function identify(image, task) {
    return (await call("POST", "identify", { form: { image, log: role !== "admin" }, signal: task }))
      .decisions;
  }

  async function startCamera(task) {
    await viewfinder.showCamera(task);
    showButtons();
  }

  async function watch(task) {
    await startCamera(task);
    if (!live) return follow(task, "Face the camera");
    viewfinder.prompt("Try other angles and light");
    for await (const { size, answer: decisions } of viewfinder.camera.watch(identify, task)) {
      viewfinder.mark(decisions, size);
      verdict.show(decisions);
    }
  }

  async function follow(task, prompt) {
    viewfinder.prompt(prompt);
    for await (const { size, answer: faces } of viewfinder.camera.watch(detect, task)) {
      viewfinder.mark(
        faces.map((face) => ({ face })),
        size,
      );
    }
  }

  async function identifyOnce(task) {
    verdict.show(await identify((await viewfinder.camera.frame()).image, task));
    await follow(task, "Face the camera");
  }

  async function challenge(task) {
    await startCamera(task);
    verdict.wait("Head-turn check", "Follow the prompts under the picture, and hold each turn for a moment.");
    verdict.show([await runChallenge(viewfinder, task)]);
    makeWayForResult();
  }

  function makeWayForResult() {
    viewfinder.clear();
    showButtons();
    parts.verdict.scrollIntoView({ block: "nearest" });
  }

  async function tryPhoto(task, [file]) {
    checkSize(file, session.limits);
    const decisions = await identify(file, task);
    const bitmap = await createImageBitmap(file).catch(() => null); // Few browsers decode HEIC.
    task.throwIfAborted();
    makeWayForResult();
    verdict.show(decisions);
    if (bitmap) {
      viewfinder.showPhoto(bitmap);
      viewfinder.mark(decisions, bitmap);
      bitmap.close();
    }
    viewfinder.prompt(file.name);
  }

  async function noteIfEmpty() {
    parts.nobody.hidden = (await call("GET", "people", { query: { limit: 1 }, signal })).total > 0;
  }

  parts.camera.addEventListener(
    "click",
    exclusively((task) => (viewfinder.camera.running ? rest() : watch(task))),
  );
  parts.identify.addEventListener("click", exclusively(identifyOnce));
  parts.challenge.addEventListener("click", exclusively(challenge));
  parts.choose.hidden = needsChallenge;
  acceptPhotos({ button: parts.choose, input: parts.file, signal }, exclusively(tryPhoto));

  rest();
  if (role === "admin") reportingTo(parts.problem, noteIfEmpty)();
}
