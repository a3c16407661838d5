// The learner's own input.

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

  /** Null: Run is for the examples. */
  get text() {
    return $("#use-own").checked ? this.#editor.text : null;
  }

  /** What was typed can be put back, even after several cases or a reload. */
  takeCase(text) {
    const [now, earlier] = [recall("input"), recall("replaced")];
    const typed = now === earlier?.by ? earlier.typed : now;
    if (typed && typed !== text) remember("replaced", { typed, by: text });
    $("#put-back").hidden = !recall("replaced");
    this.#put(text);
  }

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
