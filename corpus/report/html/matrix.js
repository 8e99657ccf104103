// The findings, by the drivers that they were tried on.

const FINDINGS_PER_PAGE = 25;
const MOST_DRIVERS = 8;

/**
 * Where there are too many, those of the chosen target and those that fail most on this page.
 * @type {(results: Map<string, Result>[], target: string) => Driver[]}
 */
function chooseColumns(results, target) {
  const failures = groupBy(
    results
      .flatMap((row) => [...row.values()])
      .filter(({ outcome }) => !["pass", "skip"].includes(outcome)),
    (result) => keyOf(result.driver),
  );
  /** @type {(driver: Driver) => number} */
  const weight = (driver) =>
    (failures.get(keyOf(driver)) || []).length + (driver.target === target ? results.length : 0);
  const chosen = new Set([...drivers].sort((a, b) => weight(b) - weight(a)).slice(0, MOST_DRIVERS));
  return drivers.filter((driver) => chosen.has(driver));
}

/** @type {(driver: Driver) => HTMLElement} */
function drawDriverHead(driver) {
  const head = element(
    "th.driver",
    labelOf(driver.target, driver.route),
    element("small", driver.driver),
  );
  // Development builds share a version string.
  const hasTwin = (driversByTarget.get(driver.target) || []).some(
    (other) => other.driver === driver.driver && other.driver_id !== driver.driver_id,
  );
  if (hasTwin) head.append(element("small", driver.driver_id.slice(0, 8)));
  return titled(head, `${driver.driver}\ndriver id ${driver.driver_id}`);
}

/** @type {(finding: Finding) => HTMLElement} */
function drawSubject(finding) {
  const cell = element(
    "td.subject",
    button(".link", () => openFinding(finding), finding.signature),
  );
  if (isSince(finding.first_seen, minuteBefore(DAY))) cell.append(" ", badge("info", "new"));
  if (finding.status === "fixed") cell.append(" ", badge("good", "fixed"));
  const sharers = targetsWith(finding, "has-bug");
  if (finding.bug.shared) cell.append(" ", badge("info", `shared by ${sharers.length}`));
  if (finding.bug.stands_out) cell.append(" ", badge("bad.found", `only on ${finding.target}`));
  if (finding.suspect) cell.append(" ", badge("warn", "suspect"));
  if (!finding.minimised) cell.append(" ", badge("plain", "not minimised"));
  const facts = [
    finding.id,
    finding.status,
    sharers.map((name) => labelOf(name, finding.route)).join(", "),
    finding.class,
    finding.minimised && (finding.pattern || finding.needs),
  ];
  cell.append(element("small", facts.filter(Boolean).join(" · ")));
  cell.append(...noticesOf(finding).map((notice) => element("small.notice", notice)));
  return cell;
}

/** @type {(page: Finding[], target: string) => HTMLElement} */
function drawMatrixPage(page, target) {
  const results = page.map(resultsOf);
  const columns = chooseColumns(results, target);
  const rows = page.map((finding, i) => [
    drawSubject(finding),
    ...columns.map((driver) =>
      element("td.driver", drawResult(results[i].get(keyOf(driver)), finding)),
    ),
    countCell(finding.hits),
    element("td.date", formatTime(finding.first_seen)),
    element("td.date", formatTime(finding.last_seen)),
  ]);
  const hidden = drivers.length - columns.length;
  return element(
    "div",
    table(["Finding", ...columns.map(drawDriverHead), "Hits", "First seen", "Last seen"], rows),
    element(
      "p.quiet",
      "Bold marks the newest build of its target on which a bug fails.",
      " A dash marks a driver that it was not tried on.",
      hidden
        ? ` Not shown: ${plural(hidden, "more driver")}. Choose a target, or open a finding.`
        : "",
    ),
  );
}

/** @type {(shown: Finding[], target: string) => HTMLElement} */
const drawMatrix = (shown, target) =>
  element(
    "div",
    element("p.count", `${formatCount(shown.length)} of ${plural(findings.length, "finding")}`),
    shown.length > 0 ? paged(shown, FINDINGS_PER_PAGE, (page) => drawMatrixPage(page, target)) : "",
  );
