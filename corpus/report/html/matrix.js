// The bugs, by the drivers that they were tried on.

const FINDINGS_PER_PAGE = 25;
// More columns do not fit, and would be mostly empty.
const MOST_DRIVERS = 5;

/** @type {(driver: Driver) => HTMLElement} */
function drawDriverHead(driver) {
  const name = labelOf(driver.target, driver.route);
  const head = element("th.driver", name, element("small.clamped", buildName(driver)));
  return titled(head, `${driver.driver}\ndriver id ${driver.driver_id}`);
}

/** @type {(finding: Finding) => HTMLElement} */
function drawSubject(finding) {
  const facts = [
    finding.bug.id,
    ...[finding.status, finding.class, finding.outcome].map((word) => explained(word)),
    `on ${sharersOf(finding)}`,
    countDuplicates(finding),
  ];
  const decision = joined([outsideLink(finding.link || ""), finding.note || ""], " · ");
  return element(
    "td.subject",
    bugLink(finding),
    ...drawMarks(finding),
    element("small", ...joined(facts, " · ")),
    element("small.decision", ...decision),
    element("small.signature", finding.signature),
    ...noticesOf(finding).map((notice) => element("small.notice", notice)),
  );
}

/** @type {(finding: Finding) => HTMLElement[]} */
function drawColumns(finding) {
  const results = resultsOf(finding);
  return drivers.map((driver) =>
    element("td.driver", drawResult(results.get(keyOf(driver)), finding)),
  );
}

/** @type {(finding: Finding, target: string) => HTMLElement} The chosen target's lead. */
function drawResultList(finding, target) {
  /** @type {(result: Result) => number} */
  const rank = ({ driver, outcome }) =>
    (driver.target === target ? 0 : 2) + Number(outcome in HARMLESS_TONES);
  const results = [...resultsOf(finding).values()].sort((a, b) => rank(a) - rank(b));
  const lines = results.slice(0, MOST_DRIVERS).map((result) => {
    const name = ` ${labelOf(result.driver.target, result.driver.route)} `;
    const build = element("span.quiet", buildName(result.driver));
    return titled(element("div", drawResult(result, finding), name, build), result.driver.driver);
  });
  const more = results.length - lines.length;
  return element("td.results", ...lines, more ? element("small", `and ${more} more`) : "");
}

/** @type {(page: Finding[], target: string) => HTMLElement} */
function drawMatrixPage(page, target) {
  const hasColumns = drivers.length <= MOST_DRIVERS;
  const rows = page.map((finding) => [
    drawSubject(finding),
    ...(hasColumns ? drawColumns(finding) : [drawResultList(finding, target)]),
    countCell(finding.hits),
    element("td.date", formatTime(finding.first_seen)),
    element("td.date", formatTime(finding.last_seen)),
  ]);
  const heads = hasColumns ? drivers.map(drawDriverHead) : ["Tried on"];
  return element(
    "div",
    table(["Bug", ...heads, "Hits", "First seen", "Last seen"], rows),
    element(
      "p.quiet",
      "Bold marks the newest build of its target on which a bug fails.",
      hasColumns ? " A dash marks a driver that it was not tried on." : "",
    ),
  );
}

/** @type {(shown: Finding[], target: string, page: number) => Child} */
function drawMatrix(shown, target, page) {
  if (shown.length === 0) return element("p.quiet", "No bug matches these filters.");
  const place = { page, onTurn: rememberPage };
  return paged(shown, FINDINGS_PER_PAGE, (rows) => drawMatrixPage(rows, target), place);
}
