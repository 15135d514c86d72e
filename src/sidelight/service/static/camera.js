// The webcam, and a paced stream of its frames as the server reads them.

import { pause } from "./dom.js";

const LONGEST_SIDE = 640;
const FRAME_INTERVAL = 150;
const RETRY_INTERVAL = 1000;
const RETRIES = 5;

const PROBLEMS = {
  NotAllowedError:
    "The camera is blocked for this page. Allow it in the browser's site settings, or use photos.",
  NotFoundError: "No camera was found. Connect one, or use photos.",
  NotReadableError: "The camera cannot be started. Another program may be using it.",
};

let chosenDevice;

export class Camera {
  #video;

  constructor(video) {
    this.#video = video;
  }

  get #track() {
    return this.#video.srcObject?.getVideoTracks()[0];
  }

  get running() {
    return this.#track?.readyState === "live";
  }

  get facesUser() {
    return this.#track.getSettings().facingMode !== "environment";
  }

  async start(signal) {
    if (this.running) return;
    if (!navigator.mediaDevices) {
      throw new Error("Browsers allow a camera only on localhost or over HTTPS. Photos work here too.");
    }
    const device = chosenDevice ? { deviceId: { exact: chosenDevice } } : { facingMode: "user" };
    const wanted = { video: { width: 640, height: 480, ...device } };
    const stream = await navigator.mediaDevices.getUserMedia(wanted).catch((error) => {
      chosenDevice = undefined;
      throw new Error(PROBLEMS[error.name] ?? `The camera cannot be started (${error.name}).`);
    });
    // The person may have moved on while the browser was asking for permission.
    if (signal.aborted) stream.getTracks().forEach((track) => track.stop());
    signal.throwIfAborted();
    this.#video.srcObject = stream;
    await this.#video.play();
  }

  stop() {
    this.#track?.stop();
    this.#video.srcObject = null;
  }

  async devices() {
    const devices = await navigator.mediaDevices.enumerateDevices();
    return devices.filter((device) => device.kind === "videoinput").map((device) => device.deviceId);
  }

  async chooseNext() {
    const devices = await this.devices();
    chosenDevice = devices[(devices.indexOf(this.#track.getSettings().deviceId) + 1) % devices.length];
  }

  /** The present frame as an unmirrored JPEG. */
  async frame() {
    if (!this.running) throw new Error("The camera has stopped.");
    const { videoWidth, videoHeight } = this.#video;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(videoWidth, videoHeight));
    const canvas = new OffscreenCanvas(Math.round(videoWidth * scale), Math.round(videoHeight * scale));
    canvas.getContext("2d").drawImage(this.#video, 0, 0, canvas.width, canvas.height);
    const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
    return { image: new File([jpeg], "camera.jpg"), size: { width: canvas.width, height: canvas.height } };
  }

  /** Yields frames with what `read(image, signal)` says of them: one at a time, and none in a hidden tab. */
  async *watch(read, signal) {
    for (let failures = 0; ;) {
      await new Promise(requestAnimationFrame);
      signal.throwIfAborted();
      const paced = pause(FRAME_INTERVAL);
      const frame = await this.frame();
      try {
        frame.answer = await read(frame.image, signal);
      } catch (error) {
        if (!error.passing || ++failures > RETRIES) throw error;
        await pause(RETRY_INTERVAL);
        continue;
      }
      failures = 0;
      signal.throwIfAborted();
      yield frame;
      await paced;
    }
  }
}
