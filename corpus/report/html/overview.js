// The first screen: how things stand, what to read first, and the count for each driver.

const LEADING_BUGS = 5;

const casesRun = report.targets.reduce((sum, tally) => sum + tally.cases, 0);

/** @type {(choices: Choices, describe: (count: number) => string) => Child} "" for none. */
function countLink(choices, describe) {
  const count = chosenFindings(choices).length;
  return count > 0 ? sectionLink("findings", choices, describe(count)) : "";
}

/** @type {() => string} */
function headline() {
  const open = chosenFindings({ status: "open" }).length;
  if (findings.length > 0) return open > 0 ? plural(open, "open bug") : "No open bug";
  return casesRun > 0 ? "No bug was found" : "Nothing has been tested";
}

/** @type {() => string} */
function describeRuns() {
  if (report.nodes.length === 0) return "";
  const running = report.nodes.filter((node) => node.health === "running").length;
  const last = report.nodes.map((node) => node.updated || "").sort()[report.nodes.length - 1];
  const state = running ? `${plural(running, "node")} running` : `last run ${formatTime(last)}`;
  return `${plural(casesRun, "case")} on ${plural(report.targets.length, "target")}, ${state}`;
}

/** @type {() => Child[]} */
function drawSummary() {
  const undated = findings.filter((finding) => !finding.first_seen).length;
  const decided = Object.keys(STATUS_TONES).filter((status) => status !== "open");
  return joined(
    [
      countLink({ status: "regression" }, (count) => plural(count, "regression")),
      countLink({ first: newSince }, (count) => `${formatCount(count)} new in ${NEW_DAYS} days`),
      undated ? `${formatCount(undated)} with no date` : "",
      ...decided.map((status) => countLink({ status }, (n) => `${formatCount(n)} ${status}`)),
      describeRuns(),
      report.flaky.length > 0
        ? sectionLink("flakes", {}, plural(report.flaky.length, "flaky failure"))
        : "",
      element("span.quiet", `written ${formatTime(about.written)} UTC`),
    ],
    " · ",
  );
}

/** @type {() => HTMLElement[]} */
function drawWarnings() {
  const ailing = report.nodes.filter(isAiling).length;
  const damaged = report.damaged.length;
  /** @type {Child[][]} */
  const warnings = [];
  if (casesRun === 0 && findings.length === 0)
    warnings.push([
      "No case has run, so this page says nothing about any driver. To start a campaign:",
      drawCommand(commandOnCorpus("fuzz")),
    ]);
  if (ailing > 0) {
    const count = `${formatCount(ailing)} of ${plural(report.nodes.length, "node")} ailing`;
    warnings.push([sectionLink("farm", {}, count), ": failed, silent or testing nothing."]);
  }
  if (damaged > 0)
    warnings.push([sectionLink("damage", {}, `${plural(damaged, "file")} missing or damaged`)]);
  return warnings.map((parts) => element("div.warning", ...parts));
}

/** @type {(alike: Finding[]) => HTMLElement} */
function drawLeader([finding, ...others]) {
  const facts = [
    explained(finding.class),
    explained(finding.outcome),
    `on ${sharersOf(finding)}`,
    plural(finding.hits, "hit"),
    others.length > 0 ? `${plural(others.length, "more bug")} with this title` : "",
  ];
  const small = element("small", ...joined(facts, " · "));
  return element("li", bugLink(finding), ...drawMarks(finding), small);
}

/** @type {() => void} What is not minimised, or repeats a title, would crowd out better bugs. */
function drawLead() {
  const open = chosenFindings({ status: "open" });
  const ready = open.filter((finding) => finding.minimised);
  const alike = groupBy(ready.length > 0 ? ready : open, (bug) => `${bug.target} ${bug.title}`);
  const leaders = [...alike.values()].slice(0, LEADING_BUGS);
  const rest = [
    countLink({ status: "open" }, (count) => `All ${formatCount(count)} open`),
    ready.length < open.length ? `${formatCount(open.length - ready.length)} not minimised` : "",
  ];
  byId("leading").append(
    leaders.length > 0 ? element("ol", ...leaders.map(drawLeader)) : "No bug waits for a decision.",
    element("p.quiet", ...joined(rest, ", of which ")),
  );
  const used = leaders.flatMap(([finding]) => [
    ...[finding.class, finding.outcome, "hit"],
    ...marksOf(finding).map((mark) => mark.word),
  ]);
  const unminimised = ready.length < open.length ? ["not minimised"] : [];
  const statuses = findings.flatMap((bug) => [bug.status, bug.regression ? "regression" : ""]);
  byId("words").append(...drawGlossary(["new", "target", ...statuses, ...unminimised, ...used]));
}

/** @type {(target: string) => HTMLElement[]} */
function drawTargetCounts(target) {
  const tallies = report.targets.filter((tally) => tally.name === target);
  const { driver } = tallies[0] || (driversByTarget.get(target) || [])[0];
  const cases = tallies.reduce((sum, tally) => sum + tally.cases, 0);
  /** @type {(choices: Choices) => HTMLElement} */
  const cell = (choices) =>
    element("td.number", countLink({ target, ...choices }, formatCount) || "0");
  return [
    titled(element("td.name", `${target} `, element("span.quiet", driver)), driver),
    cell({ status: "open" }),
    cell({ first: newSince }),
    cell({}),
    cases > 0 ? countCell(cases) : element("td.number", badge("warn", "none")),
  ];
}

/** @type {() => void} */
function drawSpread() {
  const heads = ["Target", "Open", "New", "All", "Cases"];
  byId("counts").append(paged(targetNames, 16, (page) => table(heads, page.map(drawTargetCounts))));
  if (report.bugs.some((bug) => bug.shared))
    byId("counts").append(element("small", "A bug counts for each target that fails on it."));
  for (const [notice, tallies] of groupBy(report.targets, (tally) => tally.notice || "")) {
    const names = tallies.map((tally) => labelOf(tally.name, tally.route)).join(", ");
    if (notice) byId("notices").append(element("small.notice", `${names}: ${notice}`));
  }
}

/** @type {() => void} */
function drawOverview() {
  byId("headline").textContent = headline();
  byId("summary").append(...drawSummary());
  byId("warnings").append(...drawWarnings());
  drawLead();
  drawSpread();
  byId("origin").textContent = `spirvet ${about.version} · ${about.folder} · times are UTC`;
}
