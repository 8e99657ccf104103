// For html.sh: uses the page as a reader would, and tells what it shows.

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));

/** @type {(selector: string) => (string | null)[]} */
const texts = (selector) => all(selector).map((node) => node.textContent);

/** @type {(selector: string) => (string | null)[][]} */
const rows = (selector) =>
  all(`${selector} tbody tr`).map((row) => Array.from(row.children, (cell) => cell.textContent));

/** @type {(node: Element | undefined | null) => boolean} Whether its top is on the screen. */
function isInView(node) {
  if (!node) return false;
  const { top, left, right, height } = node.getBoundingClientRect();
  return height > 0 && top > -1 && top < innerHeight - 20 && left >= 0 && right <= innerWidth;
}

let copied = "";
addEventListener("copy", () => (copied = String(getSelection())));

/**
 * "[SCOPE ]NAME=VALUE" fills in a field; anything else but "back" is shown, focused and clicked.
 * @type {(step: string) => Promise<unknown> | void}
 */
function act(step) {
  if (step === "back") {
    history.back();
    return new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  }
  const [name, ...value] = step.split("=");
  const [node] = all(value.length > 0 ? name.replace(/\w+$/, "[name=$&]") : step);
  node.scrollIntoView({ block: "nearest" });
  node.focus();
  if (value.length === 0) return node.click();
  Object.assign(node, { value: value.join("=") });
  node.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @type {() => object} */
const lookAtBug = () => ({
  title: texts("dialog h2")[0],
  facts: texts("dialog > dl")[0],
  command: texts("dialog .command")[0],
  caveat: texts("dialog .caveat")[0],
  triage: texts("dialog .triage .command")[0],
  log: texts("dialog .log")[0],
  module: texts("dialog .module")[0],
  pictures: all("dialog figure").map((figure) => {
    /** @type {(kind: string) => HTMLElement[]} */
    const bytes = (kind) => Array.from(figure.querySelectorAll(kind));
    return {
      size: bytes(".byte").length,
      padding: bytes(".padding").map((byte) => Number(byte.dataset.offset)),
      wrong: bytes(".wrong").map((byte) => `${byte.dataset.offset}:${byte.textContent}`),
    };
  }),
});

/** @type {() => object} */
const lookAtLayout = () => ({
  focus: (document.activeElement || document.body).className,
  inView: ["#leading .title", "#words dt", "#counts td", "#matrix .title", "#features th"].filter(
    (selector) => isInView(all(selector)[0]),
  ),
  overflows: all("html, #matrix .scroll, #nodes .scroll, #counts .scroll, dialog").some(
    (node) => node.scrollWidth > node.clientWidth,
  ),
  sections: all("section:not([hidden])").map((section) => section.id),
});

/** @type {() => Promise<object>} */
async function look() {
  // A dialog tells that it has closed when the next frame is drawn.
  await new Promise(requestAnimationFrame);
  return {
    ...lookAtLayout(),
    ...(all("dialog[open]").length > 0 ? lookAtBug() : {}),
    address: location.hash,
    choices: Array.from(new FormData(document.forms[0]).entries()).filter(([, value]) => value),
    headline: texts("h1")[0],
    summary: texts("#summary")[0],
    warnings: texts("#warnings")[0],
    leaders: texts("#leading .title"),
    words: texts("#words > dl dt"),
    counts: rows("#counts").map((row) => row.slice(1, 4).join()),
    subjects: texts("#matrix .subject"),
    count: texts("#count")[0],
    signatures: texts("#matrix .signature"),
    drivers: texts("#matrix th.driver"),
    cells: rows("#matrix").map((row) => row.slice(1, -3)),
    nodes: rows("#nodes"),
    hiddenNodes: texts("#nodes .notice")[0],
    flaky: rows("#flaky"),
    damaged: texts("#damaged")[0],
    gaps: all("#gaps dl").map((list) => Array.from(list.children, (node) => node.textContent)),
    plot: all("#plot svg").map((plot) => plot.getAttribute("aria-label")),
    outsideLinks: all("a[href]:not([href^='#']):not([download])").map((a) => a.textContent),
    // Over a hundred rows are slow to send.
    features: all("#coverage details[open]").length > 0 ? rows("#features") : null,
    planted: all(".planted").length,
    copied,
  };
}
