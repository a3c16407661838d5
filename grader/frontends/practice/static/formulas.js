// Shrinks each formula that is wider than its pane. One that would become too small scrolls instead.

import { all } from "./dom.js";

const SMALLEST = 0.72; // as a share of the usual size

function fit(formula) {
  formula.style.fontSize = "";
  for (let size = 1; size > SMALLEST && formula.scrollWidth > formula.clientWidth; ) {
    size -= 0.04;
    formula.style.fontSize = `${size}em`;
  }
}

// A panel has no size while its tab is hidden, so this also runs whenever it is shown.
const observer = new ResizeObserver(() => all(".prose div.math").forEach(fit));
for (const panel of all(".prose")) observer.observe(panel);
