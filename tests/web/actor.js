// A camera in front of a person who does as the page's prompts say, however slow the machine is.
// `act` takes a base64 JPEG for each pose, by the words that ask for it.

window.streams = [];
window.obeyed = [];

window.act = async (photos) => {
  const decoded = async ([words, jpeg]) => {
    const bytes = Uint8Array.from(atob(jpeg), (character) => character.charCodeAt(0));
    return [words, await createImageBitmap(new Blob([bytes]))];
  };
  window.poses = await Promise.all(Object.entries(photos).map(decoded));
};

navigator.mediaDevices.getUserMedia = async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  const stream = canvas.captureStream();
  const timer = setInterval(() => {
    if (!stream.active) return clearInterval(timer);
    const prompt = document.querySelector(".prompt").textContent;
    const [words, picture] = poses.find(([words]) => prompt.includes(words));
    if (words && obeyed.at(-1) !== prompt) obeyed.push(prompt);
    canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  }, 100);
  streams.push(stream);
  return stream;
};
