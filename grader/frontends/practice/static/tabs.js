// Switches between the tabs of a pane, by mouse or by arrow key.

/** Show the panel whose id is `name`, and hide the others in its pane. */
export function select(name) {
  const chosen = document.getElementById(`${name}-tab`);
  for (const tab of chosen.parentElement.children) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.classList.remove("fresh");
}

for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => select(tab.getAttribute("aria-controls")));
  tab.addEventListener("keydown", ({ key }) => {
    const next = { ArrowLeft: tab.previousElementSibling, ArrowRight: tab.nextElementSibling }[key];
    next?.focus();
    next?.click();
  });
}
// The page starts inert, because a click on a tab would be lost before these listeners exist.
document.querySelector(".desk").inert = false;
