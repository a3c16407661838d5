// Keeps the editor and the learner's file in sync, without losing a change that was made to either.
//
// Typing makes an *edit*: the whole new text, and the text that it replaces (`DraftUpdate` in
// drafts.py). The tab that it was typed in is its *writer*. A *clash* is an edit that the server has
// refused, usually because the file has changed meanwhile.
//
// Each tab puts its latest edit in the browser's storage under a name of its own, so no tab writes
// over another's. Every tab sends the server every edit that it finds there, because the writer may
// have been closed. An edit is discarded only when the server has saved it, or when it has clashed
// and the learner has chosen which version to keep.

import { PATIENCE_MS, ask } from "./server.js";
import { namesStarting, recall, remember } from "./storage.js";

// The pause in typing after which to save. Less writes the file more often, and more leaves it stale.
const SAVE_AFTER_MS = 300;
// How often to look for outside changes and retry failed saves. Less makes more requests, and more
// shows a change from another editor later.
const SYNC_EVERY_MS = 1000;
const REMOVED = "The file has been removed. It is written again when you type, save, run or leave.";
const CHANGED = "The file was changed outside this tab. Undo brings back the earlier text.";
const RECOVERED = "Text that another tab could not save has been recovered. Undo brings back the earlier text.";

/** Read (GET) or save (PUT) the draft, and give up if the server does not answer in time. */
const askSoon = (method, edit) => ask(method, "draft", edit, AbortSignal.timeout(PATIENCE_MS));

/** Saves one editor's text to the problem's file, and loads changes that are made to that file. */
export class Draft {
  #editor;
  #show;
  #writer = `unsaved/${crypto.randomUUID()}`; // this tab's id, and its edit's name in the storage
  #serial = 0; // the number of this tab's latest edit
  #file; // the file as it was last seen: { text, exists, locked }
  #base; // the file's text from which the editor's text was derived
  #mine = null; // this tab's edit, until it is saved
  #isStored = true; // whether the browser's storage accepted that edit
  #clashes = []; // each holds the refused edit, with the file's text and a diff, or with an error
  #fault = null; // the error message of the last sync, if it failed
  #note = null; // a notice to show until the learner types again
  #isCatchingUp = true; // whether no sync has worked since the page opened or the server was lost
  #recovered = null; // the text of the last edit that another tab left behind, once it is saved
  #timer; // for the save after a pause in typing
  #turn = Promise.resolve(); // the end of the chain of syncs, which run one at a time
  #waiting = 0; // how many syncs are running or queued

  /**
   * Fetch the file, trying until that works, and pass each error's message to `complain`.
   * The editor waits for this, so that the learner cannot type before their code has loaded.
   */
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

  /** `file` comes from `Draft.read`. `show` is called with the state that the page should display. */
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

  /** The code to grade. Null tells the server to read a locked file, which may be shown inexactly. */
  get source() {
    return this.#file.locked && !this.#mine ? null : this.#editor.text;
  }

  /** Save at once. Afterwards the file holds the editor's text, or the page says why it does not. */
  async save() {
    await this.#sync();
    if (this.#rescue()) await this.#sync();
  }

  /** Resolve a clash: keep its edit if `isForEdit`, or else the file. Undo brings back the other. */
  choose({ edit, text }, isForEdit) {
    this.#clashes = this.#clashes.filter((clash) => clash.edit !== edit);
    this.#turn = this.#turn.then(() => {
      if (edit.writer === this.#writer) {
        this.#base = text;
        if (isForEdit) {
          this.#editor.addToHistory(text);
          return this.#edit();
        }
        this.#drop(this.#mine ?? edit);
        this.#editor.text = text;
      } else {
        if (isForEdit) this.#editor.text = edit.text;
        else this.#editor.addToHistory(edit.text);
        this.#drop(edit);
      }
    });
    return this.#sync();
  }

  /** Whether the file has been removed, so that the learner's code exists only in the editor. */
  get #isOnlyCopy() {
    return !this.#mine && !this.#file.exists && this.#editor.text !== this.#file.text;
  }

  /** Whether an error or a clash keeps this tab's edit from being saved. */
  get #isStuck() {
    return this.#fault || this.#clashes.some(({ edit }) => edit.writer === this.#writer);
  }

  /** Record a change to the editor's text, and schedule a save. */
  #typed() {
    if (!this.#mine && this.#editor.text === this.#base) return; // The text came from the file.
    this.#note = null;
    this.#edit();
    this.#tell();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sync(), SAVE_AFTER_MS);
  }

  /** Make the editor's text this tab's latest edit, and put that in the browser's storage. */
  #edit() {
    const [writer, serial] = [this.#writer, ++this.#serial];
    this.#mine = { text: this.#editor.text, seen: [this.#base], writer, serial };
    this.#isStored = remember(writer, this.#mine);
  }

  /**
   * If the file has been removed, make an edit that will write it again. Return whether it had been.
   * This is done only on saving or leaving. In every sync, it would undo each `rm` and `git switch`.
   */
  #rescue() {
    const isNeeded = this.#isOnlyCopy;
    if (isNeeded) this.#edit();
    return isNeeded;
  }

  /** Discard an edit. If its writer has stored a later one meanwhile, that one is kept. */
  #drop(edit) {
    if (edit === this.#mine) this.#mine = null;
    if (recall(edit.writer)?.serial === edit.serial) remember(edit.writer, null);
  }

  /**
   * Send this tab's edit without waiting for queued syncs, because the page may be about to close.
   * The response is ignored: a later sync sends the edit again, and learns the outcome.
   */
  #sendAtOnce() {
    if (this.#mine) ask("PUT", "draft", this.#mine).catch(() => {});
  }

  /** Send every edit, then read the file. Syncs run one at a time, so that responses come in order. */
  #sync() {
    this.#waiting += 1;
    this.#turn = this.#turn.then(async () => {
      try {
        await this.#deliver();
        this.#see(await askSoon("GET"));
        this.#isCatchingUp = false;
      } catch (error) {
        this.#isCatchingUp = true;
        this.#fault = error.message;
      }
      this.#waiting -= 1;
      this.#tell();
    });
    return this.#turn;
  }

  /** Send this tab's edit and those that other tabs have stored, and collect the refused ones. */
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

  /** Record that the server has saved an edit. */
  #saved(edit) {
    this.#drop(edit);
    if (edit.writer !== this.#writer) {
      if (this.#isCatchingUp) this.#recovered = edit.text; // Otherwise its tab is still in use.
      return;
    }
    this.#base = edit.text;
    this.#file = { ...this.#file, text: edit.text, exists: true };
    if (this.#mine) this.#edit(); // Base whatever was typed meanwhile on the saved text.
  }

  /** Record the file's state. If its text has changed and nothing here is unsaved, load that text. */
  #see(file) {
    this.#file = file;
    if (this.#mine || !file.exists || file.text === this.#base) return;
    this.#base = file.text;
    this.#editor.text = file.text;
    this.#note = file.text === this.#recovered ? RECOVERED : CHANGED;
  }

  /** Pass the current state to `show`, and make the editor read-only if the file is locked. */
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
