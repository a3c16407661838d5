// Small DOM helpers that the other scripts share.

export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const on = (selector, action) => $(selector)?.addEventListener("click", action);

/**
 * Set an element's text, and hide the element if there is none.
 * The same text is not set twice, because a screen reader would speak it again.
 */
export function say(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text;
  element.hidden = !text;
}

/** Call `action` whenever the learner returns to this tab, or goes Back to a cached copy of the page. */
export function onReturn(action) {
  addEventListener("pageshow", (event) => event.persisted && action());
  document.addEventListener("visibilitychange", () => document.hidden || action());
}
