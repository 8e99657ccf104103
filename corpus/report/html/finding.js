// One finding, opened.

/** @type {(result: Result | undefined, finding: Finding) => HTMLElement} */
function drawResult(result, finding) {
  if (!result) return titled(element("span.quiet", "–"), "not tried");
  const tone =
    { pass: "good", skip: "plain", "no evidence": "plain", flaky: "warn" }[result.outcome] || "bad";
  if (!result.isCertain)
    return titled(
      badge("plain", `${result.outcome}?`),
      `${result.detail}; the file does not say on which version of this driver`,
    );
  const isOwn = membersOf(finding).some((member) => keyOf(member) === keyOf(result.driver));
  return titled(badge(isOwn ? `${tone}.found` : tone, result.outcome), result.detail);
}

/** @type {(finding: Finding) => HTMLElement} */
function drawFacts(finding) {
  const { reproduces } = finding;
  const facts = [
    ["Title", finding.title],
    ["Id", finding.id],
    ["Status", finding.status],
    ["Found on", `${labelOf(finding.target, finding.route)}: ${finding.driver}`],
    ["Shared by", finding.bug.shared ? targetsWith(finding, "has-bug").join(", ") : ""],
    ["Not on", targetsWith(finding, "passes").join(", ")],
    ["Not known for", targetsWith(finding, "unknown").join(", ")],
    ...noticesOf(finding).map((notice) => ["Notice", notice]),
    ["Verdict", `${finding.outcome}, ${finding.class}${finding.suspect ? ", suspect" : ""}`],
    ["Hits", formatCount(finding.hits)],
    ["First seen", formatTime(finding.first_seen)],
    ["Last seen", formatTime(finding.last_seen)],
    [
      "Size",
      plural(finding.instructions, "instruction") +
        (finding.minimised ? "" : ", not yet minimised"),
    ],
    ["Features", finding.features],
    ["Pattern", finding.pattern],
    ["Needs", finding.minimised ? finding.needs : ""],
    ["Reproduces", reproduces && `in ${reproduces.failures} of ${plural(reproduces.runs, "run")}`],
    ["In OpenCL C too", finding.opencl_c],
  ];
  return element(
    "dl",
    ...facts.flatMap(([name = "", value]) =>
      value ? [element("dt", name), element("dd", value)] : [],
    ),
  );
}

/** @type {(finding: Finding) => HTMLElement} */
const drawResults = (finding) =>
  paged([...resultsOf(finding).values()], 20, (page) =>
    table(
      ["Target", "Outcome", "Detail"],
      page.map((result) => [
        element(
          "td",
          labelOf(result.driver.target, result.driver.route),
          element("small", result.driver.driver),
        ),
        element("td", drawResult(result, finding)),
        element("td", result.detail),
      ]),
    ),
  );

/** @type {(cases: Case[]) => HTMLElement} */
const drawCases = (cases) =>
  paged(cases, 10, (page) =>
    table(
      ["Signature", "Hits"],
      page.map((other) => [
        element("td", other.signature, element("pre.command", other.replay)),
        countCell(other.hits),
      ]),
    ),
  );

/** @type {(members: Finding[]) => HTMLElement} */
const drawMembers = (members) =>
  table(
    ["Target", "Finding", "Hits"],
    members.map((member) => [
      element("td", labelOf(member.target, member.route)),
      element(
        "td",
        button(".link", () => openFinding(member), member.signature),
        element("small", `${member.id} · ${member.status}`),
      ),
      countCell(member.hits),
    ]),
  );

/** @type {(finding: Finding) => void} */
function openFinding(finding) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("finding"));
  const file = caseFileOf(finding);
  /** @type {(key: string) => string} */
  const note = (key) => notesOf(file, key).join("\n");
  /** @type {(name: string, text: string) => HTMLElement[]} */
  const block = (name, text) => (text ? [element(`pre.${name}`, text)] : []);
  // Several targets can arrive at one file, whose header tells of the first.
  const isOwn =
    note("target") === finding.target &&
    note("driver-id") === finding.driver_id &&
    note("route") === finding.route;
  const where = isOwn ? "" : `, on ${labelOf(note("target"), note("route"))}: ${note("driver")}`;
  const lack = file.error || (file.is_cut ? "Only the start of this large file is shown." : "");
  const others = membersOf(finding).filter((member) => member.index !== finding.index);
  /** @type {[string, HTMLElement[]][]} */
  const parts = [
    ["Replay", block("command", finding.replay)],
    [`What was seen${where}`, block("seen", note("seen"))],
    [`Bytes${where}`, drawBytes(notesOf(file, "bytes"))],
    [`The driver's log${where}`, block("log", note("log"))],
    [`It passes${where}`, block("passes", note("passes"))],
    [`It still fails${where}`, block("still-fails", note("still-fails"))],
    [`It passes after this edit${where}`, block("nearest-pass", note("nearest-pass"))],
    ["Found on other targets", others.length > 0 ? [drawMembers(others)] : []],
    ["On each driver", [drawResults(finding)]],
    [
      finding.minimised ? "Duplicates" : "Also waiting",
      finding.forms.length > 0 ? [drawCases(finding.forms)] : [],
    ],
    [`Module: ${finding.file}`, [element("p.quiet", lack), ...block("module", file.text)]],
  ];
  dialog.replaceChildren(
    element(
      "header",
      element("h2", finding.signature),
      button("", () => dialog.close(), "Close"),
    ),
    drawFacts(finding),
    ...parts.flatMap(([title, nodes]) =>
      nodes.length > 0 ? [element("h3", title), ...nodes] : [],
    ),
  );
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}
