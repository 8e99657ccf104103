// Building blocks. Strings only ever become text nodes, so nothing from a corpus becomes markup.

/** @typedef {Node | string} Child */

/**
 * @param {string} name a tag, and then its classes: "td.number"
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(node: HTMLElement, title: string) => HTMLElement} */
const titled = (node, title) => Object.assign(node, { title });

/** @type {(classes: string, action: () => void, ...children: Child[]) => HTMLElement} */
const button = (classes, action, ...children) =>
  Object.assign(element(`button${classes}`, ...children), { type: "button", onclick: action });

/** @type {(tone: string, text: string) => HTMLElement} */
const badge = (tone, text) => element(`span.badge.${tone}`, text);

/** @type {(count: number) => string} */
const formatCount = (count) => count.toLocaleString("en-US");

/** @type {(count: number, noun: string) => string} */
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(time: string | null) => string} */
const formatTime = (time) => (time ? time.slice(0, 16).replace("T", " ") : "unknown");

/** @type {(text: string) => Child[]} A title's names are between backticks. */
const withCode = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", part) : part));

/** @type {(parts: Child[], separator: string) => Child[]} Leaves out the empty ones. */
const joined = (parts, separator) =>
  parts.filter(Boolean).flatMap((part, i) => (i > 0 ? [separator, part] : [part]));

/** @type {(address: string) => Child} Any address but the web's stays text. */
function outsideLink(address) {
  if (!/^https?:\/\/\S+$/i.test(address)) return address;
  return Object.assign(element("a.outside", address), { href: address, rel: "noreferrer" });
}

/** @type {(node: HTMLElement) => void} Takes the view and the keyboard there. */
function bringIntoView(node) {
  node.focus({ preventScroll: true });
  node.scrollIntoView();
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @returns {Map<string, Item[]>}
 */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
