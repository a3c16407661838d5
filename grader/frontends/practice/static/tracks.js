// The home page's script. It searches the problems, and keeps the learner's progress up to date.

import { $, all, onReturn, say } from "./dom.js";

const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");

/** Show only the problems that match every word in the search box. */
function filter() {
  const words = plain($("#search").value).split(" ").filter(Boolean);
  for (const row of all(".track li")) {
    row.hidden = !words.every((word) => row.dataset.words.includes(word));
  }
  for (const track of all(".track")) track.hidden = !track.querySelector("li:not([hidden])");
  const count = all(".track li:not([hidden])").length;
  say($("#found"), words.length ? `${count || "No"} problem${count === 1 ? "" : "s"} found` : null);
}

/** Return what a part of the page says. A part that says the same is left alone, to keep the focus. */
const standing = (part) => [part.textContent, ...[...part.querySelectorAll(".started")].map((each) => each.hidden)].join();

/** Fetch the progress again, because the page may date from before a problem was solved. */
async function refresh() {
  const response = await fetch(location.pathname).catch(() => null);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of ["#standing", "#resume", ".tracks"]) {
    const [old, now] = [$(part), fresh.querySelector(part)];
    if (now && standing(old) !== standing(now)) old.replaceWith(now);
  }
  filter();
  markUnsaved();
}

/** Mark a problem as started if a closed tab has left text for it in the browser (see draft.js). */
function markUnsaved() {
  let keys;
  try {
    keys = Object.keys(localStorage);
  } catch {
    return; // The storage is switched off.
  }
  for (const mark of all(".started[hidden]")) {
    mark.hidden = !keys.some((key) => key.startsWith(`${mark.closest("li").dataset.shelf}unsaved`));
  }
}

$("#search").addEventListener("input", filter);
$("#search").addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.value) $(".track li:not([hidden]) a")?.click();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === $("#search")) return;
  event.preventDefault();
  $("#search").focus();
});
addEventListener("pageshow", filter); // After Back, the browser refills the search box.
onReturn(refresh);
filter();
markUnsaved();
