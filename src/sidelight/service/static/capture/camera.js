// The webcam.

const LONGEST_SIDE = 640;

const PROBLEMS = {
  NotAllowedError: "The camera is blocked for this page. Allow it in the browser's site settings.",
  NotFoundError: "No camera was found. Connect one, and try again.",
  NotReadableError: "The camera cannot be started. Close other programs that use it.",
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
      throw new Error("Browsers allow a camera only on localhost or over HTTPS. Open the page that way.");
    }
    const device = chosenDevice ? { deviceId: { exact: chosenDevice } } : { facingMode: "user" };
    const wanted = { video: { width: 640, height: 480, ...device } };
    const stream = await navigator.mediaDevices.getUserMedia(wanted).catch((error) => {
      chosenDevice = undefined;
      throw new Error(PROBLEMS[error.name] ?? `The camera cannot be started (${error.name}). Try again.`);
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

  /** The present frame: an unmirrored JPEG `image`, and the `picture` that it was made from. */
  async frame() {
    if (!this.running) throw new Error("The camera has stopped. Start it again.");
    // Phones pause a video when they sleep, and it would go on showing someone who has left.
    if (this.#video.paused) await this.#video.play();
    const { videoWidth, videoHeight } = this.#video;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(videoWidth, videoHeight));
    const [width, height] = [videoWidth, videoHeight].map((side) => Math.round(side * scale));
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("2d").drawImage(this.#video, 0, 0, width, height);
    const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
    return { image: new File([jpeg], "camera.jpg"), picture: { pixels: canvas, width, height } };
  }
}
