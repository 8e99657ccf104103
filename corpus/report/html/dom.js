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

/** @type {(count: number) => HTMLElement} */
const countCell = (count) => element("td.number", formatCount(count));

/** @type {(heads: Child[], rows: HTMLElement[][]) => HTMLElement} */
function table(heads, rows) {
  const cells = heads.map((head, column) => {
    if (typeof head !== "string") return head;
    return element(rows.length && rows[0][column].matches(".number") ? "th.number" : "th", head);
  });
  const body = element("tbody", ...rows.map((row) => element("tr", ...row)));
  return element("div.scroll", element("table", element("thead", element("tr", ...cells)), body));
}

/**
 * Draws one page of the items at a time, so that their number does not matter.
 * @template Item
 * @param {Item[]} items
 * @param {number} size
 * @param {(page: Item[]) => Child} draw
 * @returns {HTMLElement}
 */
function paged(items, size, draw) {
  if (items.length === 0) return element("p.quiet", "None.");
  const content = element("div");
  const position = element("span");
  let start = 0;
  const previous = button(".previous", () => turn(-size), "Previous");
  const next = button(".next", () => turn(size), "Next");
  /** @param {number} step */
  function turn(step) {
    start += step;
    const end = Math.min(start + size, items.length);
    content.replaceChildren(draw(items.slice(start, end)));
    const [first, last, total] = [start + 1, end, items.length].map(formatCount);
    position.textContent = `${first} to ${last} of ${total}`;
    previous.toggleAttribute("disabled", start === 0);
    next.toggleAttribute("disabled", end === items.length);
  }
  turn(0);
  return items.length > size
    ? element("div", content, element("div.pager", previous, next, position))
    : content;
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
