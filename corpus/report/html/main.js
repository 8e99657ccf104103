// The headline and the filters, which draw the rest.

const filters = /** @type {HTMLFormElement} */ (byId("filters"));

/** @type {(name: string) => HTMLInputElement} */
const filter = (name) => /** @type {HTMLInputElement} */ (filters.elements.namedItem(name));

/** @type {Record<string, (a: Finding, b: Finding) => number>} */
const ORDERS = {
  first: (a, b) => (Date.parse(b.first_seen || "") || 0) - (Date.parse(a.first_seen || "") || 0),
  last: (a, b) => (Date.parse(b.last_seen || "") || 0) - (Date.parse(a.last_seen || "") || 0),
  hits: (a, b) => b.hits - a.hits,
};

/** @type {(finding: Finding) => string[]} */
const wordsOf = (finding) =>
  [finding, ...finding.forms]
    .flatMap((other) => [other.signature, other.file])
    .concat(finding.id, finding.status, finding.pattern)
    .concat(finding.target, finding.driver, finding.driver_id, finding.features);

const searchTexts = new Map(
  findings.map((finding) => [
    finding,
    membersOf(finding).flatMap(wordsOf).join("\n").toLowerCase(),
  ]),
);

/** @type {Record<string, (bug: Bug) => boolean>} */
const SPREADS = { "": () => true, shared: (bug) => bug.shared, alone: (bug) => bug.stands_out };

/** @type {(finding: Finding) => {target: string, outcome: string | null}[]} */
const outcomesOf = (finding) => [
  ...failuresOf(finding),
  ...failingTargets(finding).map(({ name, outcome }) => ({ target: name, outcome })),
];

/** @type {() => Finding[]} */
function chosenFindings() {
  const [text, target, outcome, kind, first, last] = [
    "text",
    "target",
    "outcome",
    "class",
    "first",
    "last",
  ].map((name) => filter(name).value);
  const words = text.toLowerCase().split(/\s+/);
  return findings
    .filter(
      (finding) =>
        words.every((word) => (searchTexts.get(finding) || "").includes(word)) &&
        SPREADS[filter("spread").value](finding.bug) &&
        (target ? outcomesOf(finding) : membersOf(finding)).some(
          (row) => (!target || row.target === target) && (!outcome || row.outcome === outcome),
        ) &&
        (!kind || finding.class === kind) &&
        isSince(finding.first_seen, first) &&
        isSince(finding.last_seen, last),
    )
    .sort(ORDERS[filter("order").value]);
}

/** @type {() => void} */
function draw() {
  const shown = chosenFindings();
  const target = filter("target").value;
  /** @type {(name: string) => boolean} */
  const isChosen = (name) => !target || name === target;
  byId("matrix").replaceChildren(drawMatrix(shown, target));
  byId("plot").replaceChildren(drawPlot(shown, byId("plot").clientWidth));
  byId("nodes").replaceChildren(drawNodes(report.nodes.filter((node) => isChosen(node.name))));
  byId("flaky").replaceChildren(drawFlakes(report.flaky.filter((flake) => isChosen(flake.target))));
  byId("features").replaceChildren(
    drawFeatures(report.targets.filter((tally) => isChosen(tally.name))),
  );
}

/** @type {(section: string, first?: string) => void} */
function jumpTo(section, first = "") {
  filters.reset();
  filter("first").value = first;
  draw();
  byId(section).scrollIntoView();
}

/** @type {(fresh: Finding[]) => string} */
function describeNewcomers(fresh) {
  const mostNamed = 6;
  const labels = fresh.flatMap((finding) =>
    targetsWith(finding, "has-bug").map((name) => labelOf(name, finding.route)),
  );
  const counts = [...groupBy(labels, (label) => label)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([label, group]) => `${formatCount(group.length)} on ${label}`);
  const rest =
    counts.length > mostNamed
      ? `, and more on ${plural(counts.length - mostNamed, "other target")}`
      : "";
  return counts.slice(0, mostNamed).join(", ") + rest;
}

/** @type {(damage: Damage) => string} */
const describeDamage = ({ problem, finding, replaced_by: heir }) =>
  [
    problem,
    finding && `it held, for ${labelOf(finding.target, finding.route)}: ${finding.signature}`,
    heir && `${heir} is used in its place`,
  ]
    .filter(Boolean)
    .join("\n  ");

/** @type {() => void} */
function drawHeadline() {
  const [day, week] = [minuteBefore(DAY), minuteBefore(7 * DAY)];
  const [ofDay, ofWeek] = [day, week].map((since) =>
    findings.filter((finding) => isSince(finding.first_seen, since)),
  );
  const written = `written ${formatTime(about.written)} · times are UTC`;
  byId("origin").textContent = `spirvet ${about.version} · ${about.folder} · ${written}`;
  const news = ofWeek.length ? plural(ofWeek.length, "new finding") : "Nothing new";
  byId("headline").textContent = `${news} in the last 7 days`;
  byId("newcomers").textContent = describeNewcomers(ofWeek);
  const undated = findings.filter((finding) => !finding.first_seen).length;
  if (undated)
    byId("newcomers").append(
      element("small", `Not counted, for lack of a date: ${plural(undated, "finding")}`),
    );

  /** @type {(count: number, label: string, action: () => void, isAlarm?: boolean) => Node} */
  const tile = (count, label, action, isAlarm = false) =>
    button(
      isAlarm && count ? ".tile.bad" : ".tile",
      action,
      element("b", formatCount(count)),
      label,
    );
  const cases = report.targets.reduce((sum, tally) => sum + tally.cases, 0);
  const ailing = report.nodes.filter(isAiling).length;
  byId("tiles").append(
    tile(ofDay.length, "new in 24 hours", () => jumpTo("findings", day), true),
    tile(ofWeek.length, "new in 7 days", () => jumpTo("findings", week)),
    tile(findings.length, "findings in all", () => jumpTo("findings")),
    tile(ailing, `of ${plural(report.nodes.length, "node")} ailing`, () => jumpTo("farm"), true),
    tile(cases, `cases on ${plural(drivers.length, "driver")}`, () => jumpTo("farm")),
    tile(report.flaky.length, "kinds of flaky failure", () => jumpTo("flakes")),
  );
  for (const [notice, tallies] of groupBy(report.targets, (tally) => tally.notice || "")) {
    const names = tallies.map((tally) => labelOf(tally.name, tally.route)).join(", ");
    if (notice) byId("notices").append(element("p.notice", `${names}: ${notice}`));
  }
  if (report.damaged.length > 0)
    byId("warnings").append(
      element("p", badge("bad", `${plural(report.damaged.length, "file")} missing or damaged`)),
      paged(report.damaged, 5, (page) => element("pre", page.map(describeDamage).join("\n"))),
    );
}

/** @type {(name: string, values: string[]) => void} */
function offer(name, values) {
  for (const value of new Set(values)) filter(name).append(new Option(value, value));
}

offer("target", [...driversByTarget.keys(), ...report.targets.map((tally) => tally.name)]);
offer("outcome", report.findings.map((row) => row.outcome).sort());
offer("class", findings.map((finding) => finding.class).sort());
filters.addEventListener("input", draw);
filters.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => {
  filters.reset();
  draw();
});
drawHeadline();
draw();
