// Marks the faulty line in the editor, with a note under it that says what to think about.
// A `location` here is what `_editor_marks` in api.py returns.

import * as CM from "/lib/codemirror/index.js";

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** The note under the faulty line. If a fix is known, its "Show me" button reveals the diff. */
class Note extends CM.WidgetType {
  constructor({ message, diff }) {
    super();
    Object.assign(this, { message, diff, isShown: false });
  }

  toDOM(view) {
    const note = element("div", { className: "faulty-note" });
    note.append(element("span", { textContent: this.message }));
    if (!this.diff.length) return note;
    const button = element("button", { className: "button small", textContent: "Show me" });
    const edit = element("pre", { tabIndex: -1 });
    for (const line of this.diff) {
      const className = { "-": "gone", "+": "new" }[line[0]] ?? "soft";
      edit.append(element("div", { className, textContent: line }));
    }
    const update = () => ([button.hidden, edit.hidden] = [this.isShown, !this.isShown]);
    button.onclick = () => {
      this.isShown = true;
      update();
      edit.focus();
      view.requestMeasure();
    };
    update();
    note.append(" ", button, edit);
    return note;
  }
}

/** Return the highlights for each of the location's lines, with the note under the first. */
function decorations(doc, location) {
  const within = (location?.lines ?? []).filter(({ line }) => line <= doc.lines);
  const ranges = within.flatMap(({ line: number, marked, column }, index) => {
    const { from, to, text } = doc.line(number);
    const found = [CM.Decoration.line({ class: "faulty-line" }).range(from)];
    // Convert the column: the server counts characters, but the editor counts UTF-16 code units.
    const start = [...text].slice(0, column).join("").length;
    if (marked && text.startsWith(marked, start)) {
      const part = CM.Decoration.mark({ class: "faulty-part" });
      found.push(part.range(from + start, from + start + marked.length));
    }
    const note = { widget: new Note(location), block: true, side: 1 };
    return index ? found : [...found, CM.Decoration.widget(note).range(to)];
  });
  return CM.Decoration.set(ranges, true);
}

const marking = CM.StateEffect.define();

/** Holds the marks. They move with the text, so that the note stays readable during editing. */
export const faultyLines = CM.StateField.define({
  create: () => CM.Decoration.none,
  update(marks, { changes, effects, newDoc }) {
    const renewal = effects.find((effect) => effect.is(marking));
    return renewal ? decorations(newDoc, renewal.value) : marks.map(changes);
  },
  provide: (field) => CM.EditorView.decorations.from(field),
});

/** Mark the location, and scroll the editor to it. Null removes the marks. */
export function markFaulty(view, location) {
  view.dispatch({ effects: marking.of(location) });
  const line = location?.lines[0].line;
  if (!(line <= view.state.doc.lines)) return;
  // CodeMirror's own scrolling would move the whole page too, away from the result.
  const { top } = view.lineBlockAt(view.state.doc.line(line).from);
  view.scrollDOM.scrollTop = top - view.scrollDOM.clientHeight / 2;
}
