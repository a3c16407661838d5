// The "Your input" tab, in which the learner writes an input of their own for Run.

import { $, on, say } from "./dom.js";
import { Editor } from "./editor.js";
import { recall, remember } from "./storage.js";
import { select } from "./tabs.js";

export class OwnInput {
  #editor;

  constructor() {
    const about = { "aria-label": "Your input", "aria-describedby": "own-fault" };
    const text = recall("input") ?? $("#own-input").dataset.example;
    this.#editor = new Editor($("#own-input"), text, about, { wraps: true });
    this.#editor.onChange(() => {
      $("#use-own").checked = true;
      remember("input", this.#editor.text);
      say($("#own-fault"), null);
    });
    $("#put-back").hidden = !recall("replaced");
    on("#put-back", () => {
      this.#put(recall("replaced")?.typed ?? this.#editor.text);
      remember("replaced", null);
      $("#put-back").hidden = true;
    });
  }

  /** The input to run, or null if Run should use the examples. */
  get text() {
    return $("#use-own").checked ? this.#editor.text : null;
  }

  /**
   * Replace the input with a failing case. What the learner had typed is stored, so that they can
   * put it back even after taking several cases or reloading the page.
   */
  takeCase(text) {
    const [now, earlier] = [recall("input"), recall("replaced")];
    const typed = now === earlier?.by ? earlier.typed : now;
    if (typed && typed !== text) remember("replaced", { typed, by: text });
    $("#put-back").hidden = !recall("replaced");
    this.#put(text);
  }

  /** Open this tab, and show why the server refused the input. */
  refuse(message) {
    select("own");
    say($("#own-fault"), message);
  }

  #put(text) {
    select("own");
    $("#use-own").checked = true;
    this.#editor.text = text;
    this.#editor.focus();
  }
}
