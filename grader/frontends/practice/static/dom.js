// Short words for what every script does to the page.

export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const on = (selector, action) => $(selector)?.addEventListener("click", action);

/** Only if it differs, since a screen reader speaks each change. No text hides the element. */
export function say(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text;
  element.hidden = !text;
}

/** Whenever the learner comes back: to the tab, or by Back to a page that the browser had kept. */
export function onReturn(action) {
  addEventListener("pageshow", (event) => event.persisted && action());
  document.addEventListener("visibilitychange", () => document.hidden || action());
}
