// Sends requests to the server's API, and finds the server again if it restarts on its spare port.

import { $, all } from "./dom.js";

const { slug, secret, port, spare } = $(".desk").dataset;
// Each origin at which the server may be, with the port that it signs in its proof there.
const PORTS = { [location.origin]: port, [`http://127.0.0.1:${spare}`]: spare };
// The largest save, in bytes, that may outlive its page. Browsers refuse such a request over 64 KiB.
const LONGEST_KEPT_ALIVE = 60000;
// How long to wait for a request that should be quick. With less, a busy server would be reported as
// hung. With more, the learner would hear later that their text is not being saved.
export const PATIENCE_MS = 5000;

const STOPPED = `The server has stopped, or has moved to another port. Start “grade practice --port ${port}” in the same folder.`;
const HUNG = "The server is not answering. If it is suspended in its terminal, resume it.";

let origin = location.origin; // where the server is, or null if it must be found again

/** A failed request, with a message for the learner. It has a `status` only if the server answered. */
export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Call this problem's API route `what` with `data` as its body, and return the parsed response.
 * Throws `Refused`. There is no timeout unless `signal` has one.
 */
export async function ask(method, what, data, signal) {
  const body = data && new Blob([JSON.stringify(data)], { type: "application/json" });
  const keepalive = method === "PUT" && body.size < LONGEST_KEPT_ALIVE;
  let response, answer;
  try {
    origin ??= await find();
    const address = `${origin}/${secret}/api/${encodeURIComponent(slug)}/${what}`;
    response = await fetch(address, { method, body, keepalive, signal, cache: "no-store" });
    answer = await response.json().catch(() => null);
    signal?.throwIfAborted(); // The time can also run out between the headers and the body.
  } catch (error) {
    if (error.name === "AbortError") throw new Refused("Stopped.");
    if (error.name === "TimeoutError") throw new Refused(HUNG);
    origin = null;
    throw new Refused(STOPPED);
  }
  if (response.ok && answer) return answer;
  if (response.status === 403 || typeof answer?.detail !== "string") origin = null;
  const message = typeof answer?.detail === "string" ? answer.detail : "The server failed.";
  throw new Refused(message, response.status);
}

/**
 * Return the origin at which the server is running, and point the page's links there.
 * Another user may have taken either port, so a server must first prove that it knows the secret, by
 * signing a random challenge (see gate.py).
 */
async function find() {
  const bytes = (text) => new TextEncoder().encode(text);
  const method = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", bytes(secret), method, false, ["sign"]);
  const tries = Object.entries(PORTS).map(async ([origin, port]) => {
    const challenge = crypto.randomUUID();
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(`${origin}/proof/${challenge}`, { signal });
    const proof = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(`${port} ${challenge}`)));
    const hex = [...proof].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    if ((await response.text()) !== hex) throw new Error("another server");
    return origin;
  });
  const found = await Promise.any(tries);
  for (const link of all("a[href]")) {
    if (link.pathname.startsWith(`/${secret}/`) && !link.hash) link.href = found + link.pathname;
  }
  return found;
}
