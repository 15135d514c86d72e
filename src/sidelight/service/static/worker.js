// A kiosk that is reloaded while the server is down would stay on the browser's error page. This service
// worker shows a page that keeps trying instead. It stores nothing.

const WAITING = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="refresh" content="3">
<title>Out of service · sidelight</title>
<body style="display: grid; place-content: center; height: 100vh; margin: 0; background: #0c0e12;
  color: #fff; font: 1.5rem system-ui, sans-serif; text-align: center">
<h1>Out of service</h1>
<p>This screen comes back by itself.</p>`;
const TIMEOUT = 10_000;

async function pageOrWaiting(request) {
  const response = await fetch(request.url, { signal: AbortSignal.timeout(TIMEOUT) }).catch(() => null);
  if (response?.ok) return response;
  return new Response(WAITING, { status: 503, headers: { "Content-Type": "text/html" } });
}

addEventListener("install", () => self.skipWaiting());
addEventListener("fetch", (event) => {
  if (event.request.mode === "navigate") event.respondWith(pageOrWaiting(event.request));
});
