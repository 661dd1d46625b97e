// What a browser remembers between visits. Where storage is full or forbidden, it remembers nothing.

const prefix = `crows:${document.baseURI}:`;

/**
 * @template T
 * @param {string} key
 * @param {T} absent
 * @returns {T}
 */
export function recall(key, absent) {
  try {
    return JSON.parse(localStorage.getItem(prefix + key) ?? "null") ?? absent;
  } catch {
    return absent;
  }
}

/**
 * @param {string} key
 * @param {unknown} value null forgets it.
 */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    // The page works without it.
  }
}

export function forgetAll() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) localStorage.removeItem(key);
}
