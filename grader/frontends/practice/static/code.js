// Sets up the pane that holds the learner's code: the editor, notices about its file, Undo and Reset.
// draft.js does the saving, and defines "edit" and "clash".

import { $, on, say } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";

const file = await Draft.read((message) => say($("#notice"), message));
const about = { "aria-label": "Python code", "aria-describedby": "keys" };
export const editor = new Editor($("#editor"), file.text, about);

let shown = null; // the clash that is on display, if any
export const draft = new Draft(editor, file, show);

/** Display the draft's state. `Draft` calls this whenever that may have changed. */
function show({ status, notice, clash, locked }) {
  say($("#saving"), status);
  say($("#notice"), notice);
  $("#undo").disabled = locked || !editor.canUndo;
  $("#reset").disabled = $("#for-edit").disabled = locked;
  $("#clash").hidden = !clash;
  if (clash && JSON.stringify(clash) !== JSON.stringify(shown)) showClash(clash);
  shown = clash;
}

/** Display the difference between an unsaved edit and the file, or why the edit cannot be saved. */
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

/** Resolve the clash on display: keep the edit if `isForEdit`, or else keep the file. */
function choose(event, isForEdit) {
  if (event.detail > 1 || !shown) return; // A double click must not also resolve the next clash.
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

// Save before following a link, so that the file is up to date when the page is gone. Wait at most
// 2 s, so that a server that hangs cannot keep the learner on the page.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([href^='#'])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await Promise.race([draft.save(), new Promise((resume) => setTimeout(resume, 2000))]);
  location.href = link.href;
});
