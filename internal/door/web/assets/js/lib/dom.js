// Building and updating elements. A string is always text, never markup.

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string | Record<string, unknown> | null} [attributes] A string is its classes. In an
 *   object, `onclick` and the like are listeners and `--names` are CSS variables.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : (attributes ?? {}))) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child == null || child === "") return [];
  return [child instanceof Node ? child : new Text(String(child))];
}

/**
 * Makes these a parent's children. Those already in place are not moved, so they keep their focus,
 * selection and scroll position.
 * @template {Element} E
 * @param {E} parent
 * @param {...Child} children
 */
export function place(parent, ...children) {
  const wanted = nodes(children);
  const kept = new Set(wanted);
  for (const old of [...parent.childNodes]) if (!kept.has(old)) old.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  return parent;
}

/** Keeps the elements of a view that is drawn again and again, and rebuilds only those that changed. */
export class Parts {
  /** @type {Map<string, {state: string, element: HTMLElement}>} */
  #parts = new Map();

  /**
   * @param {string} key
   * @param {unknown} inputs All that the element depends on besides its key.
   * @param {() => HTMLElement} build
   */
  get(key, inputs, build) {
    const state = JSON.stringify(inputs);
    const old = this.#parts.get(key);
    if (old?.state === state) return old.element;
    const element = build();
    if (old?.element.contains(document.activeElement)) queueMicrotask(() => element.focus({ preventScroll: true }));
    this.#parts.set(key, { state, element });
    return element;
  }

  /**
   * Gives a container that lasts while its children change.
   * @param {string} key
   * @param {string | Record<string, unknown>} attributes
   * @param {...Child} children
   */
  box(key, attributes, ...children) {
    return place(this.get(key, attributes, () => h("div", attributes)), children);
  }
}

/**
 * Gives the nearest match at or above an event's target.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export const closest = (event, selector) => (event.target instanceof Element ? event.target.closest(selector) : null);

/**
 * Gives a function that runs `work` once calls to it have paused. Each call aborts the signal of
 * the run before, so that a slow answer cannot replace a newer one.
 * @param {number} ms
 * @param {(signal: AbortSignal) => unknown} work
 */
export function debounced(ms, work) {
  let run = new AbortController();
  return () => {
    run.abort();
    const { signal } = (run = new AbortController());
    setTimeout(() => signal.aborted || work(signal), ms);
  };
}

/**
 * Reports whether a key belongs to an input method. Safari ends a composition before the Enter
 * that confirms it, and marks that only by its key code.
 * @param {KeyboardEvent} event
 */
export const composing = (event) => event.isComposing || event.keyCode === 229;
