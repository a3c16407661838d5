// The home page's script. It searches the problems, and keeps the learner's progress up to date.

import { $, all, onReturn, say } from "./dom.js";

const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");

/** Show only the problems that match every word in the search box. */
function filter() {
  const words = plain($("#search").value).split(" ").filter(Boolean);
  for (const row of all(".track li")) {
    const known = plain(row.dataset.words).replaceAll(" ", ""); // "layernorm" finds "Layer Norm".
    row.hidden = !words.every((word) => known.includes(word));
  }
  for (const track of all(".track")) track.hidden = !track.querySelector("li:not([hidden])");
  const count = all(".track li:not([hidden])").length;
  say($("#found"), words.length ? `${count || "No"} problem${count === 1 ? "" : "s"} found` : null);
}

/** Fetch the progress again, because the page may date from before a problem was solved. */
async function refresh() {
  const response = await fetch(location.pathname).catch(() => null);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of ["#standing", "#resume", ".tracks"]) {
    const [old, now] = [$(part), fresh.querySelector(part)];
    if (now && old.textContent !== now.textContent) old.replaceWith(now);
  }
  filter();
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
