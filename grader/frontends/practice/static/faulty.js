// The faulty line: marked in the editor, with its nudge under it and the edit behind "Show me".

import * as CM from "/lib/codemirror/index.js";

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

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

function decorations(doc, location) {
  const within = (location?.lines ?? []).filter(({ line }) => line <= doc.lines);
  const ranges = within.flatMap(({ line: number, marked, column }, index) => {
    const { from, to, text } = doc.line(number);
    const found = [CM.Decoration.line({ class: "faulty-line" }).range(from)];
    // The server counts characters, and the editor UTF-16 units.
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

/** The marks follow the text as it is edited, so that the nudge can be read meanwhile. */
export const faultyLines = CM.StateField.define({
  create: () => CM.Decoration.none,
  update(marks, { changes, effects, newDoc }) {
    const renewal = effects.find((effect) => effect.is(marking));
    return renewal ? decorations(newDoc, renewal.value) : marks.map(changes);
  },
  provide: (field) => CM.EditorView.decorations.from(field),
});

/** What to dispatch. With no location, the marks go. */
export function markFaulty(doc, location) {
  const effects = [marking.of(location)];
  const line = location?.lines[0].line;
  if (line <= doc.lines) effects.push(CM.EditorView.scrollIntoView(doc.line(line).from, { y: "center" }));
  return { effects };
}
