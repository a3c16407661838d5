// CodeMirror, set up for Python.

import * as CM from "/lib/codemirror/index.js";
import { faultyLines, markFaulty } from "./faulty.js";

const python = await CM.languages.find((language) => language.name === "Python").load();
const dark = matchMedia("(prefers-color-scheme: dark)");
const theme = () => (dark.matches ? CM.themes.githubDark : CM.themes.githubLight);
// For this long after Escape, Tab moves the focus out of the editor instead of indenting. Too short a
// time would trap a slow keyboard user in the editor.
const LEAVE_WITHIN_MS = 60000;

/**
 * Indent as the file's first function or class does, so that tabs and spaces are never mixed.
 * This runs on every change, so it searches only the first 20,000 characters.
 */
const ownIndent = CM.indentUnit.compute(["doc"], ({ doc }) => {
  const block = /^(?:def|class)\b[^]*?:[ \t]*(?:#.*)?\n(?:[ \t]*\n)*(\t| {2,8}(?=\S))/m;
  return block.exec(doc.sliceString(0, 20000))?.[1] ?? "    ";
});

/**
 * Accept the selected completion, and return whether there was one. The bundle does not export this
 * command, so it is found as the binding for Enter in the keymap that also binds Ctrl-Space.
 */
function acceptCompletion(view) {
  const keys = view.state.facet(CM.keymap).find((map) => map.some(({ key }) => key === "Ctrl-Space"));
  return keys?.find(({ key }) => key === "Enter").run(view) ?? false;
}

const keys = CM.Prec.highest([
  CM.keymap.of([
    { key: "Enter", run: CM.insertNewlineAndIndent },
    { key: "Tab", run: acceptCompletion },
  ]),
  CM.EditorView.domEventObservers({
    // An observer sees every Escape, even one that closes a list of completions or drops a selection.
    keydown: (event, view) => event.key === "Escape" && view.setTabFocusMode(LEAVE_WITHIN_MS),
  }),
  CM.EditorView.domEventHandlers({
    // Ignore Undo and Redo while the editor lacks the focus. A browser has one history for the whole
    // page, and would pass another field's Undo on to the editor.
    beforeinput: (event, view) => event.inputType.startsWith("history") && !view.hasFocus,
  }),
]);

/** A Python editor that follows the system's light or dark theme, and can mark a faulty line. */
export class Editor {
  #themed = new CM.Compartment();
  #locked = new CM.Compartment();
  #view;
  #listeners = [];

  constructor(parent, text, attributes, { wraps = false } = {}) {
    const changed = ({ docChanged }) => docChanged && this.#listeners.forEach((tell) => tell());
    const extensions = [
      keys,
      CM.basicSetup,
      python,
      ownIndent,
      faultyLines,
      CM.keymap.of([CM.indentWithTab]),
      CM.EditorView.contentAttributes.of(attributes),
      CM.EditorView.updateListener.of(changed),
      wraps ? CM.EditorView.lineWrapping : [],
      this.#themed.of(theme()),
      this.#locked.of([]),
    ];
    this.#view = new CM.EditorView({ parent, doc: text, extensions });
    dark.addEventListener("change", () => {
      this.#view.dispatch({ effects: this.#themed.reconfigure(theme()) });
    });
  }

  onChange(listener) {
    this.#listeners.push(listener);
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** Replace the whole text as one step of the history, so that Undo brings the old text back. */
  set text(text) {
    const { doc, selection } = this.#view.state;
    if (text === this.text) return;
    this.#view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: Math.min(selection.main.head, text.length) },
      annotations: CM.isolateHistory.of("full"),
    });
  }

  /** Mark a faulty line that the server has found. Null removes the marks. */
  mark(location) {
    markFaulty(this.#view, location);
  }

  set locked(locked) {
    if (locked === this.#view.state.readOnly) return;
    this.#view.dispatch({ effects: this.#locked.reconfigure(CM.EditorState.readOnly.of(locked)) });
  }

  get canUndo() {
    return CM.undoDepth(this.#view.state) > 0;
  }

  undo() {
    CM.undo(this.#view);
    this.focus();
  }

  focus() {
    this.#view.focus();
  }
}
