// Photos that are chosen from a button or dropped anywhere on the page.

/** `allowed` is asked first, so that nothing is read from a file without consent. */
export function acceptPhotos({ button, input, signal, allowed = () => true }, take) {
  const highlight = (on) => document.body.classList.toggle("dropping", on);
  const handle = (type, listener) => document.addEventListener(type, listener, { signal });

  button.addEventListener("click", () => allowed() && input.click());
  input.addEventListener("change", () => {
    if (input.files.length) take([...input.files]);
    input.value = "";
  });
  handle("dragover", (event) => {
    event.preventDefault();
    highlight(true);
  });
  handle("dragleave", () => highlight(false));
  handle("drop", (event) => {
    event.preventDefault();
    highlight(false);
    if (event.dataTransfer.files.length && allowed()) take([...event.dataTransfer.files]);
  });
}

/** Browsers report an upload that the server cuts short as a network failure, so sizes are checked here. */
export function checkSize(file, limits) {
  if (file.size <= limits.body_bytes) return;
  const megabytes = Math.floor(limits.body_bytes / 1e6);
  throw new Error(`The file is over the server's limit of ${megabytes} MB. Use a smaller copy.`);
}
