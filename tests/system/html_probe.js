// For html.sh: uses the page as a reader would, and leaves what it saw as JSON in the document.

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));

/** @type {(selector: string) => (string | null)[]} */
const texts = (selector) => all(selector).map((node) => node.textContent);

/** @type {(selector: string) => (string | null)[][]} */
const rows = (selector) =>
  all(`${selector} tbody tr`).map((row) => Array.from(row.children, (cell) => cell.textContent));

/** @type {(step: string) => void} "NAME=VALUE" sets a filter; anything else is clicked. */
function act(step) {
  const [name, ...value] = step.split("=");
  if (value.length === 0) return all(step)[0].click();
  const field = Object.assign(all(`#filters [name=${name}]`)[0], { value: value.join("=") });
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @type {() => object} */
const look = () => ({
  headline: texts("h1")[0],
  warnings: texts("#warnings")[0],
  notices: texts("#notices p"),
  subjects: texts("#matrix .subject"),
  count: texts("#matrix .count")[0],
  signatures: texts("#matrix .link"),
  drivers: texts("#matrix th.driver"),
  cells: rows("#matrix").map((row) => row.slice(1, -3)),
  nodes: rows("#nodes"),
  flaky: rows("#flaky"),
  features: rows("#features"),
  plot: all("#plot svg").map((plot) => plot.getAttribute("aria-label")),
  command: texts("dialog[open] .command")[0],
  log: texts("dialog[open] .log")[0],
  module: texts("dialog[open] .module")[0],
  pictures: all("dialog[open] figure").map((figure) => {
    /** @type {(kind: string) => HTMLElement[]} */
    const bytes = (kind) => Array.from(figure.querySelectorAll(kind));
    return {
      size: bytes(".byte").length,
      padding: bytes(".padding").map((byte) => Number(byte.dataset.offset)),
      wrong: bytes(".wrong").map((byte) => `${byte.dataset.offset}:${byte.textContent}`),
    };
  }),
  planted: all(".planted").length,
});

const views = [look()];
for (const step of JSON.parse(texts("#steps")[0] || "")) {
  act(step);
  views.push(look());
}
document.body.textContent = `views:${encodeURIComponent(JSON.stringify(views))}`;
