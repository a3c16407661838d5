// A problem's page: Run, Submit and their keys.

import "./hints.js";
import "./panes.js";
import { draft, editor } from "./code.js";
import { $, all, on, say } from "./dom.js";
import { OwnInput } from "./own.js";
import { Picture } from "./picture.js";
import { ask } from "./server.js";
import { showSolved } from "./solved.js";
import { select } from "./tabs.js";

const picture = $("#picture") && new Picture();
const own = $("#own-input") && new OwnInput();

let stopping = null; // of the grade under way
let searching = null; // of the search for a faulty line

function setGrading(doing) {
  say($("#doing"), doing);
  $("#busy").hidden = !doing;
  $("#result").setAttribute("aria-busy", Boolean(doing));
  for (const button of [$("#run"), $("#submit")]) {
    button.disabled = false;
    button.setAttribute("aria-disabled", Boolean(doing)); // unlike `disabled`, this keeps the focus
  }
}

async function grade(action) {
  if (stopping) return;
  const { signal } = (stopping = new AbortController());
  const job = crypto.randomUUID();
  const input = action === "run" && own ? own.text : null;
  setGrading(action === "run" ? "Running…" : "Grading…");
  select("result");
  searching?.abort();
  editor.mark(null);
  try {
    // What is graded is what was last saved, here or in another editor.
    await Promise.race([draft.save(), new Promise((resume) => (signal.onabort = resume))]);
    const [{ source }, { text }] = [draft, editor];
    signal.onabort = () => ask("POST", "stop", { job }).catch(() => {});
    const answer = await ask("POST", action, { source, input, job }, signal);
    showAnswer(answer, action === "submit", input !== null);
    if (answer.location) mark(answer.location, text);
    else if (answer.is_worth_searching && input === null) search(source, text, action === "run");
    // Code that ran into a limit would only do so again.
    picture?.draw(["AC", "WA", "RTE"].includes(answer.verdict) ? { source } : null);
  } catch (error) {
    if (error.status === 400 && input !== null) own.refuse(error.message);
    else showFault(error.message);
  }
  stopping = null;
  setGrading(null);
  $("#result").scrollTop = 0;
  $(".console").scrollIntoView({ block: "nearest" });
}

/** After the verdict, which stands whatever becomes of this. */
async function search(source, text, examples) {
  const { signal } = (searching = new AbortController());
  const job = crypto.randomUUID();
  signal.onabort = () => ask("POST", "stop", { job }).catch(() => {});
  const answer = await ask("POST", "locate", { source, examples, job }, signal).catch(() => null);
  signal.onabort = null;
  if (answer?.location && !signal.aborted) mark(answer.location, text);
}

function mark(location, graded) {
  if (editor.text !== graded) return; // its lines may have moved
  editor.mark(location);
  $("#spoken").append(` Line ${location.lines[0].line}: ${location.message}`);
}

function showAnswer({ verdict, html, remark, failing_input: failing }, isSubmitted, isOwn) {
  $("#feedback").innerHTML = html; // the server has escaped all that came from the learner's code
  $("#spoken").textContent = $("#feedback .tg-heading")?.innerText ?? verdict;
  say($("#remark"), remark);
  $("#try-failure").hidden = !own || !failing || isOwn;
  $("#try-failure").onclick = () => own.takeCase(failing);
  $("#not-yet").hidden = isSubmitted || verdict !== "AC";
  $("#onward").hidden = !isSubmitted || verdict !== "AC";
  if (!$("#onward").hidden) showSolved();
}

function showFault(message) {
  const line = Object.assign(document.createElement("p"), { className: "fault" });
  line.textContent = $("#spoken").textContent = message;
  $("#feedback").replaceChildren(line);
  for (const stale of all("#remark, #try-failure, #not-yet, #onward")) stale.hidden = true;
}

on("#run", () => grade("run"));
on("#submit", () => grade("submit"));
on("#stop", () => stopping?.abort());
on("#see-solutions", () => select("solutions"));
setGrading(null);

// Shortcuts. They are caught on the way down, since the editor has its own use for Ctrl+Enter.

function onKey(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || $("dialog[open]")) return;
  if (event.key === "Enter") grade(event.shiftKey ? "submit" : "run");
  else if (event.key.toLowerCase() === "s" && !event.shiftKey) draft.save();
  else if (event.key === "." && stopping) stopping.abort();
  else return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("keydown", onKey, { capture: true });

if (/Mac|iP/.test(navigator.platform)) {
  for (const key of all("kbd")) key.textContent = key.textContent.replace("Ctrl", "⌘");
}
