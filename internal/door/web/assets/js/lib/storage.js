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

/**
 * Gives the values whose keys start in this way.
 * @param {string} start
 * @returns {any[]}
 */
export const recallAll = (start) => keys().filter((key) => key.startsWith(start)).map((key) => recall(key, null));

function keys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}

/**
 * Hears what other tabs remember, and with null what they forget.
 * @param {(key: string, text: string | null) => unknown} hear
 * @param {AbortSignal} [signal]
 */
export function whenChanged(hear, signal) {
  addEventListener("storage", ({ key, newValue }) => key?.startsWith(prefix) && hear(key.slice(prefix.length), newValue), { signal });
}

export async function forgetAll() {
  for (const key of keys()) remember(key, null);
  await onFileStore((store) => store.clear());
}

/** @type {Map<string, File[]>} What this tab has stored, for a browser that keeps nothing. */
const atHand = new Map();
/** @type {Promise<IDBDatabase> | undefined} */
let database;

/**
 * Files go in IndexedDB, since localStorage holds only a little text.
 * @param {(store: IDBObjectStore) => IDBRequest} use
 */
async function onFileStore(use) {
  /** @type {(request: IDBRequest) => Promise<any>} */
  const result = (request) => new Promise((ok, fail) => Object.assign(request, { onsuccess: () => ok(request.result), onerror: fail }));
  try {
    if (!database) {
      const opening = indexedDB.open(prefix);
      opening.onupgradeneeded = () => opening.result.createObjectStore("files");
      database = result(opening);
    }
    return await result(use((await database).transaction("files", "readwrite").objectStore("files")));
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {File[]} files None forgets them.
 */
export function rememberFiles(key, files) {
  if (files.length) atHand.set(key, [...files]);
  else atHand.delete(key);
  return onFileStore((store) => (files.length ? store.put(files, key) : store.delete(key)));
}

/**
 * @param {string} key
 * @returns {Promise<File[]>}
 */
export const recallFiles = async (key) => (await onFileStore((store) => store.get(key))) ?? atHand.get(key) ?? [];
