// Reveals the hints one at a time. All tabs share the number of revealed hints, which never falls.

import { $, all, on, onReturn, say } from "./dom.js";
import { recall, remember } from "./storage.js";

const hints = all(".hint");
let count = 0;

function show() {
  count = Math.max(count, recall("hints") ?? 0);
  hints.forEach((hint, index) => (hint.hidden = index >= count));
  say($("#reveal"), count < hints.length ? `Reveal hint ${count + 1} of ${hints.length}` : null);
}

if (hints.length) {
  on("#reveal", () => {
    count = Math.max(count + 1, recall("hints") ?? 0);
    remember("hints", count);
    show();
  });
  addEventListener("storage", show);
  onReturn(show);
  show();
}
