// Asking the server, wherever a restart has put it.

import { $, all } from "./dom.js";

const { slug, secret, port, spare } = $(".desk").dataset;
const PORTS = { [location.origin]: port, [`http://127.0.0.1:${spare}`]: spare };
const LONGEST_KEPT_ALIVE = 60000; // bytes; browsers refuse a larger request that outlives its page
export const PATIENCE_MS = 5000;

const STOPPED = "The server has stopped. Start “grade practice” again in the same folder.";
const HUNG = "The server is not answering. If it is suspended in its terminal, resume it.";

let origin = location.origin; // null: lost

export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Without a `signal`, it waits as long as it takes. */
export async function ask(method, what, data, signal) {
  const body = data && new Blob([JSON.stringify(data)], { type: "application/json" });
  const keepalive = method === "PUT" && body.size < LONGEST_KEPT_ALIVE;
  let response;
  try {
    origin ??= await find();
    const address = `${origin}/${secret}/api/${encodeURIComponent(slug)}/${what}`;
    response = await fetch(address, { method, body, keepalive, signal, cache: "no-store" });
  } catch (error) {
    if (error.name === "AbortError") throw new Refused("Stopped.");
    if (error.name === "TimeoutError") throw new Refused(HUNG);
    origin = null;
    throw new Refused(STOPPED);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === 403 || typeof answer?.detail !== "string") origin = null;
  const message = typeof answer?.detail === "string" ? answer.detail : "The server failed.";
  throw new Refused(message, response.status);
}

/** Anyone may have taken a port meanwhile, so a server must first prove that it has the secret. */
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
