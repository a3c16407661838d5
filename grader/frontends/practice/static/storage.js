// Keeps JSON values in localStorage. That may be full or switched off, so nothing here throws.
// A *shelf* is a prefix for the keys. The default one belongs to this folder and this problem.

import { $ } from "./dom.js";

const { slug, place } = $(".desk").dataset;
const SHELF = `${place}/${slug}/`;

/** Return the value that is stored under `name`, or null if there is none. */
export function recall(name, shelf = SHELF) {
  try {
    return JSON.parse(localStorage.getItem(shelf + name));
  } catch {
    return null;
  }
}

/** Store a value under `name`, and return whether that worked. Null removes the stored value. */
export function remember(name, value, shelf = SHELF) {
  try {
    if (value === null) localStorage.removeItem(shelf + name);
    else localStorage.setItem(shelf + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Return the names on the default shelf that begin with `start`, sorted. */
export function namesStarting(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(SHELF + start));
    return keys.map((key) => key.slice(SHELF.length)).sort();
  } catch {
    return [];
  }
}
