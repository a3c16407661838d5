// The pane of the learner's code: the editor, its file's notices, Undo and Reset.

import { $, on, say } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";

const file = await Draft.read((message) => say($("#notice"), message));
const about = { "aria-label": "Python code", "aria-describedby": "keys" };
export const editor = new Editor($("#editor"), file.text, about);

let shown = null; // the clash
export const draft = new Draft(editor, file, show);

function show({ status, notice, clash, locked }) {
  say($("#saving"), status);
  say($("#notice"), notice);
  $("#undo").disabled = locked || !editor.canUndo;
  $("#reset").disabled = $("#for-edit").disabled = locked;
  $("#clash").hidden = !clash;
  if (clash && JSON.stringify(clash) !== JSON.stringify(shown)) showClash(clash);
  shown = clash;
}

function showClash({ isMine, diff, fault }) {
  $("#clash").className = `notice ${isMine ? "of-this-tab" : "of-another-tab"}`;
  const lines = diff.map((line) => {
    const element = document.createElement("div");
    element.className = { "-": "mine", "+": "theirs" }[line[0]] ?? "soft";
    element.textContent = line[0] === "@" ? "⋮" : `${line[0]} ${line.slice(1)}`;
    return element;
  });
  $("#clash pre").replaceChildren(...(fault ? [fault] : lines));
}

function choose(event, isForEdit) {
  if (event.detail > 1 || !shown) return; // a double click must not settle the next one unseen
  draft.choose(shown, isForEdit);
  shown = null;
}
on("#for-edit", (event) => choose(event, true));
on("#for-file", (event) => choose(event, false));

on("#undo", () => editor.undo());
on("#reset", () => $("#confirm-reset").showModal());
on("#confirm-reset [value=reset]", () => {
  $("#confirm-reset").close();
  editor.text = $(".desk").dataset.starter;
  editor.focus();
});

// A link waits for the save, so that the file is up to date by the time that the page is gone.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([href^='#'])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await Promise.race([draft.save(), new Promise((resume) => setTimeout(resume, 2000))]);
  location.href = link.href;
});
