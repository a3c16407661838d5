// Ticks the solved problems on a problem's page, and fills the Solutions tab once this one is solved.

import { $, all, onReturn, say } from "./dom.js";
import { ask } from "./server.js";

let hasSolutions = false;

export async function showSolved() {
  const solved = await ask("GET", "solved").catch(() => null); // draft.js reports a lost server.
  if (!solved) return;
  for (const step of all(".steps .step")) {
    const { slug, number } = step.dataset;
    const isSolved = step.classList.toggle("solved", solved.includes(slug));
    step.textContent = isSolved ? "✓" : number;
    step.setAttribute("aria-label", step.title + (isSolved ? ", solved" : ""));
  }
  $("#solved").hidden = !solved.includes($(".desk").dataset.slug);
  if (!$("#solved").hidden) await showSolutions();
}

async function showSolutions() {
  if (hasSolutions || !$("#solutions")) return;
  try {
    $("#solutions").innerHTML = (await ask("GET", "solutions")).html; // escaped by the server
    hasSolutions = true;
  } catch (error) {
    say($("#solutions p"), error.message);
  }
}

onReturn(showSolved);
if (!$("#solved").hidden) showSolutions();
