// A camera in front of a person who does as the page's prompts say, however slow the machine is.
// `act` takes a base64 JPEG for each pose, and a manner: "obedient", "wrong first" or "loop".

window.streams = [];
window.obeyed = [];

const WORDS = { left: "to your left", right: "to your right", up: "head up", down: "head down" };
const OPPOSITE = { left: "right", right: "left", up: "down", down: "up" };
const HELD_FRAMES = 4;

let poses = {};
let manner;
let prompted = { prompt: "", frames: 0 };
let looped = 0;

window.act = async (photos, given = "obedient") => {
  const decoded = async ([pose, jpeg]) => {
    const bytes = Uint8Array.from(atob(jpeg), (character) => character.charCodeAt(0));
    return [pose, await createImageBitmap(new Blob([bytes]))];
  };
  poses = Object.fromEntries(await Promise.all(Object.entries(photos).map(decoded)));
  manner = given;
};

// The actor's time is the number of frames that the page has taken.
const { convertToBlob } = OffscreenCanvas.prototype;
OffscreenCanvas.prototype.convertToBlob = function (options) {
  prompted.frames += 1;
  if (/\d of \d/.test(prompted.prompt)) looped += 1;
  return convertToBlob.call(this, options);
};

function pose() {
  const prompt = document.querySelector(".kiosk h1, body:not(.kiosk) .prompt")?.textContent ?? "";
  const asked = Object.keys(WORDS).find((turn) => prompt.includes(WORDS[turn]));
  if (prompt !== prompted.prompt) {
    prompted = { prompt, frames: 0 };
    if (asked) obeyed.push(prompt);
  }
  if (!asked) return "resting";
  if (manner === "loop") return Object.keys(WORDS)[Math.floor(looped / HELD_FRAMES) % 4];
  return manner === "wrong first" && prompted.frames < HELD_FRAMES ? OPPOSITE[asked] : asked;
}

navigator.mediaDevices.getUserMedia = async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  const context = canvas.getContext("2d");
  const stream = canvas.captureStream();
  let drawn;
  const draw = () => {
    const picture = poses[pose()] ?? poses.resting;
    if (picture && picture !== drawn) context.drawImage(picture, 0, 0);
    // A canvas sends a frame only when it is drawn on.
    context.fillRect(0, 0, 1, 1);
    drawn = picture;
  };
  const timer = setInterval(() => (stream.active ? draw() : clearInterval(timer)), 140);
  streams.push(stream);
  return stream;
};
