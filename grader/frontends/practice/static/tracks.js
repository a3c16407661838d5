// The home page's search.

import { $, all, onReturn, say } from "./dom.js";

const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");

function filter() {
  const words = plain($("#search").value).split(" ").filter(Boolean);
  for (const row of all(".track li")) {
    const known = plain(row.dataset.words).replaceAll(" ", ""); // so that "layernorm" is found
    row.hidden = !words.every((word) => known.includes(word));
  }
  for (const track of all(".track")) track.hidden = !track.querySelector("li:not([hidden])");
  const count = all(".track li:not([hidden])").length;
  say($("#found"), words.length ? `${count || "No"} problem${count === 1 ? "" : "s"} found` : null);
}

/** The browser may have kept this page from before a problem was solved. */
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
addEventListener("pageshow", filter); // Back puts the words in again
onReturn(refresh);
filter();
