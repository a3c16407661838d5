// Resizes the panes. The bars between them can be dragged, moved by the arrow keys, and reset by a
// double click or Enter.

import { all } from "./dom.js";
import { recall, remember } from "./storage.js";

const SHELF = "panes/"; // the prefix of the sizes in the browser's storage, shared by all problems
// A pane's smallest size, its largest size and the change for one arrow key, each as a percentage of
// its container. The limits keep both panes visible.
const [LEAST, MOST, STEP] = [15, 85, 4];

for (const bar of all("[role=separator]")) {
  const [room, pane] = [bar.parentElement, bar.nextElementSibling];
  const isUpright = bar.getAttribute("aria-orientation") === "vertical";
  const [length, end, at] = isUpright ? ["width", "right", "clientX"] : ["height", "bottom", "clientY"];
  const shareOf = (pixels) => (100 * pixels) / room.getBoundingClientRect()[length];
  const share = () => shareOf(pane.getBoundingClientRect()[length]);

  /** Set and store the size of the pane after the bar, as a percentage. Null restores the default. */
  const resize = (wanted) => {
    const size = wanted === null ? null : Math.min(Math.max(wanted, LEAST), MOST);
    pane.style.flex = size === null ? "" : `0 0 ${size}%`;
    pane.classList.toggle("sized", size !== null);
    remember(bar.id, size, SHELF);
  };
  resize(recall(bar.id, SHELF));
  new ResizeObserver(() => bar.setAttribute("aria-valuenow", Math.round(100 - share()))).observe(pane);

  bar.addEventListener("pointerdown", (event) => bar.setPointerCapture(event.pointerId));
  bar.addEventListener("pointermove", (event) => {
    if (!bar.hasPointerCapture(event.pointerId)) return;
    const middle = bar.getBoundingClientRect()[length] / 2;
    resize(shareOf(room.getBoundingClientRect()[end] - event[at] - middle));
  });
  bar.addEventListener("dblclick", () => resize(null));
  bar.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: STEP, ArrowUp: STEP, ArrowRight: -STEP, ArrowDown: -STEP }[event.key];
    if (step || event.key === "Enter") resize(step ? share() + step : null);
  });
}
