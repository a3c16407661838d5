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

/** Return the one replacement that turns `old` into `text`, and leaves their common ends alone. */
function differingPart(old, text) {
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start += 1;
  while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) end += 1;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}

/** Return the caret's place after the changes: in the nearest line that reads as its own does. */
function caretAfter({ doc, selection }, changes) {
  const { head } = selection.main;
  const [own, changed, mapped] = [doc.lineAt(head), changes.apply(doc), changes.mapPos(head)];
  const lines = Array.from({ length: changed.lines }, (_, index) => changed.line(index + 1));
  const places = lines.filter(({ text }) => text === own.text).map(({ from }) => from + head - own.from);
  return places.sort((a, b) => Math.abs(a - mapped) - Math.abs(b - mapped))[0] ?? mapped;
}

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

  /**
   * Change the text as one step of the history, so that Undo brings the old text back.
   * The caret stays on its line if that still exists, and the view does not move.
   */
  set text(text) {
    const { state } = this.#view;
    if (text === this.text) return;
    const changes = state.changes(differingPart(this.text, text));
    this.#view.dispatch({
      changes,
      selection: { anchor: caretAfter(state, changes) },
      annotations: CM.isolateHistory.of("full"),
    });
  }

  /** Keep the text as it is, but make the next Undo show `earlier`. */
  addToHistory(earlier) {
    const { text } = this;
    const { selection } = this.#view.state;
    this.text = earlier;
    this.text = text;
    this.#view.dispatch({ selection });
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
