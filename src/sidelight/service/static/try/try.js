// The try-out view: live recognition, one photo, or the head-turn check.

import { filmChallenge } from "../capture/challenge.js";
import { acceptPhotos, checkSize } from "../capture/files.js";
import { frames } from "../capture/frames.js";
import { pictureOf } from "../capture/pictures.js";
import { Viewfinder } from "../capture/viewfinder.js";
import { attempt, onClick } from "../shared/actions.js";
import { call, lockoutAsDecision } from "../shared/api.js";
import { mount } from "../shared/dom.js";
import { Tasks } from "../shared/tasks.js";
import { follow } from "./following.js";
import { showNextSteps } from "./next-steps.js";
import { Verdict } from "./verdict.js";

export function tryView(root, { session, signal }) {
  const parts = mount(root, "try-view");
  const { needs_challenge: needsChallenge, limits } = session;
  const admin = session.key.role === "admin";
  // Only an admin's frames can stay out of the attempt log, so other keys are identified on request.
  const live = admin && !needsChallenge;
  const tasks = new Tasks(signal);
  const verdict = new Verdict(parts.verdict);
  const viewfinder = new Viewfinder(parts.viewfinder, {
    signal,
    idlePrompt: needsChallenge ? "Start the head-turn check" : "Start the camera, or drop a photo here",
    restart: () => exclusively(watch),
  });

  /** Each action ends the one before it, and a failure leaves no earlier result on show. */
  function exclusively(action) {
    const task = tasks.next();
    return attempt(parts.verdict, async () => {
      try {
        await action(task);
      } catch (error) {
        task.throwIfAborted();
        rest();
        throw error;
      }
    });
  }

  function showButtons() {
    const { running } = viewfinder.camera;
    parts.camera.textContent = running ? "Stop camera" : "Start camera";
    parts.camera.classList.toggle("primary", !running);
    parts.identify.hidden = live || needsChallenge;
    parts.identify.disabled = !running;
  }

  function ready() {
    verdict.wait(
      "Ready",
      needsChallenge ? "This key needs the head-turn check." : "The result appears here.",
    );
  }

  function working(advice) {
    verdict.wait("Checking…", advice, { working: true });
  }

  function rest() {
    viewfinder.clear();
    showButtons();
    ready();
  }

  async function identify(form, task) {
    const request = call("POST", "identify", { form, signal: task, changes: false });
    return request.then(({ decisions }) => decisions).catch((error) => [lockoutAsDecision(error)]);
  }

  function identifyPicture(image, task) {
    return identify(admin ? { image, log: false, liveness: "auto" } : { image }, task);
  }

  async function startCamera(task) {
    ready();
    await viewfinder.showCamera(task);
    showButtons();
  }

  async function watch(task) {
    await startCamera(task);
    if (!live) return follow(viewfinder, task);
    const missed = () => verdict.wait("No answer", "Waiting for the server…", { working: true });
    for await (const { picture, answer } of frames(viewfinder, identifyPicture, task, missed)) {
      viewfinder.prompt("Try other angles and light");
      show(answer, picture);
    }
  }

  function show(decisions, picture) {
    verdict.show(decisions, picture);
    viewfinder.mark(
      decisions.filter(({ face }) => face),
      picture,
    );
  }

  /** Returns at once, so that the button that asked is free again. */
  function showWhileInView(decisions, picture) {
    show(decisions, picture);
    parts.verdict.scrollIntoView({ block: "nearest" });
    exclusively((task) => follow(viewfinder, task, decisions, ready));
  }

  async function identifyOnce(task) {
    viewfinder.wipe();
    working();
    const { image, picture } = await viewfinder.camera.frame();
    showWhileInView(await identifyPicture(image, task), picture);
  }

  async function challenge(task) {
    await startCamera(task);
    verdict.wait("Head-turn check", "Follow the prompts under the picture. A turn the wrong way fails it.");
    const form = await filmChallenge(viewfinder, limits, task);
    working();
    const [decision] = await identify(form, task);
    const picture = await pictureOf(form.image[0], task);
    showWhileInView([{ ...decision, liveness: { ...decision.liveness, byTurns: true } }], picture);
  }

  async function tryPhoto(task, file) {
    rest();
    checkSize(file, limits);
    working(file.name);
    const [decisions, picture] = await Promise.all([identifyPicture(file, task), pictureOf(file, task)]);
    task.throwIfAborted();
    viewfinder.showPhoto(picture);
    viewfinder.prompt(file.name);
    show(decisions, picture);
    parts.verdict.scrollIntoView({ block: "nearest" });
  }

  parts.camera.addEventListener("click", () => exclusively(viewfinder.camera.running ? rest : watch));
  onClick(parts.identify, () => exclusively(identifyOnce));
  onClick(parts.challenge, () => exclusively(challenge));
  parts.choose.hidden = needsChallenge;
  acceptPhotos(
    { button: parts.choose, input: parts.file, signal, allowed: () => !needsChallenge },
    ([file]) => exclusively((task) => tryPhoto(task, file)),
  );

  rest();
  if (admin) attempt(parts.verdict, () => showNextSteps(parts.steps, session, signal));
}
