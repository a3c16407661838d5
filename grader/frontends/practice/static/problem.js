// The main script of a problem's page. It loads the others, and handles Run, Submit and Stop.

import "./formulas.js";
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

let stopping = null; // the AbortController of the running grade, if there is one
let searching = null; // the AbortController of the latest search for a faulty line

/** Show the page as busy, with a label such as "Running…". Null shows it as idle. */
function setGrading(doing) {
  say($("#doing"), doing);
  $("#busy").hidden = !doing;
  $("#result").setAttribute("aria-busy", Boolean(doing));
  for (const button of [$("#run"), $("#submit")]) {
    button.disabled = false;
    button.setAttribute("aria-disabled", Boolean(doing)); // unlike `disabled`, this keeps the focus
  }
}

/** Save the code, have it graded, and show the result. `action` is "run" or "submit". */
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
    // Sync first, so that the latest text is graded, whether it was typed here or in another editor.
    await Promise.race([draft.save(), new Promise((resume) => (signal.onabort = resume))]);
    const [{ source }, { text }] = [draft, editor];
    signal.onabort = () => ask("POST", "stop", { job }).catch(() => {});
    const answer = await ask("POST", action, { source, input, job }, signal);
    showAnswer(answer, action === "submit", input !== null);
    if (answer.location) mark(answer.location, text);
    if (answer.is_worth_searching && input === null) search(source, text, action === "run");
    // Drawing runs the code again, so skip code that could not be loaded or that exceeded a limit.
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

/** Ask the server for the faulty line, and mark it. Errors are ignored: the verdict is already shown. */
async function search(source, text, examples) {
  const { signal } = (searching = new AbortController());
  const job = crypto.randomUUID();
  signal.onabort = () => ask("POST", "stop", { job }).catch(() => {});
  const answer = await ask("POST", "locate", { source, examples, job }, signal).catch(() => null);
  signal.onabort = null;
  if (answer?.location && !signal.aborted) mark(answer.location, text);
}

/** Mark the faulty line, and announce it to screen readers. `graded` is the text that was graded. */
function mark(location, graded) {
  if (editor.text !== graded) return; // The line may have moved since.
  editor.mark(location);
  $("#spoken").append(` Line ${location.lines[0].line}: ${location.message}`);
}

/** Show the server's feedback, with the buttons that suit its verdict. */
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
on("#see-solutions", () => {
  select("solutions");
  $("#solutions-tab").focus({ preventScroll: true });
  $(".reading").scrollIntoView(); // In a narrow window, that pane is far above this button.
});
setGrading(null);

// Keyboard shortcuts. They are handled in the capture phase, or the editor would take Ctrl+Enter.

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
