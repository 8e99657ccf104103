// Tables, and lists that come a page at a time.

/** @type {(count: number) => HTMLElement} */
const countCell = (count) => element("td.number", formatCount(count));

/**
 * On a narrow screen, the style sheet makes each row a card, whose cells carry their headings.
 * @type {(heads: (string | HTMLElement)[], rows: HTMLElement[][]) => HTMLElement}
 */
function table(heads, rows) {
  const cells = heads.map((head, column) => {
    if (typeof head !== "string") return head;
    return element(rows.length && rows[0][column].matches(".number") ? "th.number" : "th", head);
  });
  const labels = cells.map((cell) => (cell.firstChild || cell).textContent || "");
  for (const row of rows) row.forEach((cell, column) => (cell.dataset.label = labels[column]));
  const body = element("tbody", ...rows.map((row) => element("tr", ...row)));
  return element("div.scroll", element("table", element("thead", element("tr", ...cells)), body));
}

/**
 * Draws one page of the items at a time, so that their number does not matter.
 * @template Item
 * @param {Item[]} items
 * @param {number} size
 * @param {(page: Item[]) => Child} draw
 * @param {{page: number, onTurn: (page: number) => void}} [place] Pages count from 1.
 * @returns {HTMLElement}
 */
function paged(items, size, draw, place = { page: 1, onTurn: () => {} }) {
  if (items.length === 0) return element("p.quiet", "None.");
  const lastPage = Math.ceil(items.length / size);
  if (lastPage === 1) return element("div", draw(items));
  const content = Object.assign(element("div.page"), { tabIndex: -1 });
  const position = element("span");
  const previous = button(".previous", () => turn(-1), "Previous");
  const next = button(".next", () => turn(1), "Next");
  let page = Math.min(Math.max(Math.floor(place.page) || 1, 1), lastPage);
  function show() {
    const [start, end] = [(page - 1) * size, Math.min(page * size, items.length)];
    const [first, last, total] = [start + 1, end, items.length].map(formatCount);
    position.textContent = `${first} to ${last} of ${total}`;
    content.replaceChildren(draw(items.slice(start, end)));
    previous.toggleAttribute("disabled", page === 1);
    next.toggleAttribute("disabled", page === lastPage);
  }
  /** @param {number} step */
  function turn(step) {
    page += step;
    place.onTurn(page);
    show();
    bringIntoView(content);
  }
  show();
  return element("div", content, element("div.pager", previous, next, position));
}
