// What the browser keeps for this problem. Storage may be full or switched off.

import { $ } from "./dom.js";

const { slug, place } = $(".desk").dataset;
const SHELF = `${place}/${slug}/`;

export function recall(name, shelf = SHELF) {
  try {
    return JSON.parse(localStorage.getItem(shelf + name));
  } catch {
    return null;
  }
}

/** Whether that worked. Null forgets. */
export function remember(name, value, shelf = SHELF) {
  try {
    if (value === null) localStorage.removeItem(shelf + name);
    else localStorage.setItem(shelf + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function namesStarting(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(SHELF + start));
    return keys.map((key) => key.slice(SHELF.length)).sort();
  } catch {
    return [];
  }
}
