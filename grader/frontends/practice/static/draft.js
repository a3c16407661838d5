// Keeps the editor and the learner's file alike, and loses the work of neither.
//
// Typing makes an *edit*: the whole text, and the text that it replaces. Each tab puts its latest
// edit in the browser's storage under a name of its own, so no tab writes over another's. Every
// tab delivers every edit that it finds there, since their tabs may be gone. An edit is dropped in
// two ways only: the server has saved it, or the file had changed and the learner has chosen.

import { PATIENCE_MS, ask } from "./server.js";
import { namesStarting, recall, remember } from "./storage.js";

const SAVE_AFTER_MS = 300;
const SYNC_EVERY_MS = 1000;
const REMOVED = "The file has been removed. It is written again when you type, save, run or leave.";
const CHANGED = "The file was changed outside this tab. Undo brings back the earlier text.";

const askSoon = (method, edit) => ask(method, "draft", edit, AbortSignal.timeout(PATIENCE_MS));

export class Draft {
  #editor;
  #show;
  #writer = `unsaved/${crypto.randomUUID()}`;
  #serial = 0;
  #file; // as last seen
  #base; // the text that the editor's is an edit of
  #mine = null; // this tab's edit, until it is saved
  #isStored = true;
  #clashes = []; // each an edit that the server refused, with the file's text and their difference
  #fault = null;
  #note = null;
  #timer;
  #turn = Promise.resolve();
  #waiting = 0; // syncs under way

  /** Waits for the file, since an editor without it would invite typing over nothing. */
  static async read(complain) {
    for (;;) {
      try {
        return await askSoon("GET");
      } catch (error) {
        complain(error.message);
        await new Promise((resume) => setTimeout(resume, SYNC_EVERY_MS));
      }
    }
  }

  constructor(editor, file, show) {
    [this.#editor, this.#file, this.#base, this.#show] = [editor, file, file.text, show];
    editor.onChange(() => this.#typed());
    this.#tell();
    this.#sync();

    setInterval(() => this.#waiting || this.#sync(), SYNC_EVERY_MS);
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#sendAtOnce();
      else this.#sync();
    });
    addEventListener("pagehide", () => {
      this.#rescue();
      this.#sendAtOnce();
    });
    addEventListener("beforeunload", (event) => {
      if (this.#mine && (!this.#isStored || this.#isStuck)) event.preventDefault();
    });
  }

  /** The code to grade. Null: the file as it is, which the editor cannot show truly. */
  get source() {
    return this.#file.locked && !this.#mine ? null : this.#editor.text;
  }

  /** Afterwards the file holds the editor's text, or the page says why not. */
  async save() {
    await this.#sync();
    if (this.#rescue()) await this.#sync();
  }

  /** Settle a clash for its edit, or else for the file. Undo brings back what the editor held. */
  choose({ edit, text }, isForEdit) {
    this.#clashes = this.#clashes.filter((clash) => clash.edit !== edit);
    this.#turn = this.#turn.then(() => {
      if (edit.writer === this.#writer) {
        this.#base = text;
        if (isForEdit) return this.#edit();
        this.#drop(this.#mine ?? edit);
        this.#editor.text = text;
      } else {
        if (isForEdit) this.#editor.text = edit.text;
        this.#drop(edit);
      }
    });
    return this.#sync();
  }

  get #isOnlyCopy() {
    return !this.#mine && !this.#file.exists && this.#editor.text !== this.#file.text;
  }

  get #isStuck() {
    return this.#fault || this.#clashes.some(({ edit }) => edit.writer === this.#writer);
  }

  #typed() {
    if (!this.#mine && this.#editor.text === this.#base) return; // it came from the file
    this.#note = null;
    this.#edit();
    this.#tell();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sync(), SAVE_AFTER_MS);
  }

  #edit() {
    const [writer, serial] = [this.#writer, ++this.#serial];
    this.#mine = { text: this.#editor.text, seen: [this.#base], writer, serial };
    this.#isStored = remember(writer, this.#mine);
  }

  /** Not on noticing that the file is gone, which would undo every `rm` and `git switch`. */
  #rescue() {
    const isNeeded = this.#isOnlyCopy;
    if (isNeeded) this.#edit();
    return isNeeded;
  }

  #drop(edit) {
    if (edit === this.#mine) this.#mine = null;
    if (recall(edit.writer)?.serial === edit.serial) remember(edit.writer, null);
  }

  /** The page may be gone before its turn comes. A later sync will learn how this went. */
  #sendAtOnce() {
    if (this.#mine) ask("PUT", "draft", this.#mine).catch(() => {});
  }

  /** Deliver each edit, then look at the file. One at a time, so that answers come in order. */
  #sync() {
    this.#waiting += 1;
    this.#turn = this.#turn.then(async () => {
      try {
        await this.#deliver();
        this.#see(await askSoon("GET"));
      } catch (error) {
        this.#fault = error.message;
      }
      this.#waiting -= 1;
      this.#tell();
    });
    return this.#turn;
  }

  async #deliver() {
    const writers = namesStarting("unsaved").filter((writer) => writer !== this.#writer);
    const edits = [this.#mine, ...writers.map((writer) => ({ ...recall(writer), writer }))];
    const clashes = [];
    let fault = null;
    for (const edit of edits.filter((edit) => typeof edit?.text === "string")) {
      try {
        const { clash } = await askSoon("PUT", edit);
        if (clash) clashes.push({ ...clash, edit, isMine: edit.writer === this.#writer });
        else this.#saved(edit);
      } catch (error) {
        if (!error.status) throw error;
        if (edit.writer === this.#writer) fault = error.message;
        else clashes.push({ edit, fault: error.message, diff: [], isMine: false });
      }
    }
    [this.#clashes, this.#fault] = [clashes, fault];
  }

  #saved(edit) {
    this.#drop(edit);
    if (edit.writer !== this.#writer) return;
    this.#base = edit.text;
    this.#file = { ...this.#file, text: edit.text, exists: true };
    if (this.#mine) this.#edit(); // typed meanwhile, and now an edit of the saved text
  }

  #see(file) {
    this.#file = file;
    if (this.#mine || !file.exists || file.text === this.#base) return;
    this.#base = file.text;
    this.#editor.text = file.text;
    this.#note = CHANGED;
  }

  #tell() {
    const { locked } = this.#file;
    const isRemoved = this.#isOnlyCopy;
    const kept = this.#isStored ? "are kept in this browser" : "are in this tab alone";
    const fault = this.#mine ? `${this.#fault} Your changes ${kept}.` : this.#fault;
    this.#editor.locked = Boolean(locked);
    this.#show({
      status: this.#status(isRemoved),
      notice: this.#fault ? fault : (locked ?? (isRemoved ? REMOVED : this.#note)),
      clash: this.#clashes[0],
      locked: Boolean(locked),
    });
  }

  #status(isRemoved) {
    if (isRemoved || (this.#mine && this.#isStuck)) return "Not saved";
    if (this.#mine) return "Saving…";
    if (this.#file.locked) return "Read-only";
    return this.#file.exists ? "Saved" : "Saves as you type";
  }
}
