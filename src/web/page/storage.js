// What this tab remembers over a reload. A browser may refuse storage, or run out of it.

const PREFIX = "placer-";

/** @param {string} key */
export function recall(key) {
  try {
    return sessionStorage.getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * Returns whether it was stored. If not, nothing older is left under the key.
 * @param {string} key
 * @param {string} [text] Left out, the key is forgotten.
 */
export function remember(key, text) {
  try {
    sessionStorage.removeItem(PREFIX + key);
    if (text !== undefined) sessionStorage.setItem(PREFIX + key, text);
    return true;
  } catch {
    return false;
  }
}
