// What the tests use to look at the page. It is put before each expression that they evaluate.

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export const visible = (element) => element.checkVisibility({ visibilityProperty: true });

/** Gives the last visible element that matches a selector and holds a text. */
export const seen = (selector, text = "") =>
  all(selector).findLast((element) => visible(element) && element.innerText.replace(/\s+/g, " ").includes(text));

const nameOf = (element) => {
  const label = element.labels?.[0]?.cloneNode(true);
  label?.querySelectorAll("select, textarea, small, .clip").forEach((part) => part.remove());
  return (element.ariaLabel ?? (label ?? element).textContent).trim();
};

/** Gives the last control whose name is this, or else starts with it. An open dialog hides all others. */
export function control(name, within = all("dialog[open]").at(-1) ?? document) {
  const controls = all("button, a, input, textarea, select", within).filter(visible);
  return controls.findLast((one) => nameOf(one) === name) ?? controls.findLast((one) => nameOf(one).startsWith(name));
}

export const frame = () => new Promise(requestAnimationFrame);

/**
 * Brings an element into view, and gives its middle once it is still and nothing covers it. It is
 * looked for anew in each frame, since the page may draw it again meanwhile.
 */
export async function middle(find) {
  let element, before;
  for (let tries = 0; tries < 200; tries++) {
    element = find() ?? element;
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const at = [x + width / 2, y + height / 2];
    if (String(at) === before && !element.closest(".settling") && element.contains(document.elementFromPoint(...at))) return at;
    before = String(at);
    await frame();
  }
  throw new Error(`cannot be reached with the mouse: ${element.className} ${nameOf(element)}`);
}

/** Reports whether a condition comes true within two seconds. */
export async function soon(condition) {
  for (const end = Date.now() + 2000; Date.now() < end; await frame()) {
    try {
      if (condition()) return true;
    } catch {
      // What it looks at is not there yet.
    }
  }
  return false;
}

export const log = () => document.querySelector("[role=log]");
export const box = () => document.querySelector("textarea[aria-label=Message]");
export const seqs = () => all("[role=log] article").map((article) => Number(article.dataset.seq));
export const atBottom = () => log().scrollHeight - log().scrollTop - log().clientHeight < 2;
export const rect = (element) => element.getBoundingClientRect();
export const inView = (element) => rect(element).top >= rect(log()).top && rect(element).bottom <= rect(log()).bottom;

/** Names what sticks out of the window's side, or scrolls sideways without being meant to. */
export const overflowing = () =>
  all("body *")
    .filter((element) => visible(element) && !element.closest("pre, table, math, svg, .clip, .unseen"))
    .filter((element) => rect(element).right > innerWidth + 1 || rect(element).left < -1)
    .map((element) => `${element.localName}.${element.className}`);
