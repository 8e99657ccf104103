// One bug, opened.

const MOST_SHOWN_LETTERS = 65536;

const dialog = /** @type {HTMLDialogElement} */ (byId("finding"));

/** @type {(word: string) => Child} */
const withMeaning = (word) =>
  element("span", word, element("span.quiet", MEANINGS[word] ? ` · ${MEANINGS[word]}` : ""));

/** @type {(facts: [string, Child | null | undefined][]) => HTMLElement} */
const drawFacts = (facts) =>
  element(
    "dl",
    ...facts.flatMap(([name, value]) => (value ? [element("dt", name), element("dd", value)] : [])),
  );

/** @type {(finding: Finding) => string[]} The ids that a person has joined to its bug. */
const calledDuplicatesOf = (finding) =>
  membersOf(finding).flatMap((member) => member.called_duplicates);

/** @type {(finding: Finding) => HTMLElement} */
const drawStanding = (finding) =>
  drawFacts([
    ["Id", finding.id + (finding.id === finding.bug.id ? "" : `, in the row ${finding.bug.id}`)],
    ["Status", withMeaning(finding.status)],
    ["Regression", finding.regression ? MEANINGS.regression : ""],
    ["Link", finding.link && outsideLink(finding.link)],
    ["Note", finding.note],
    ["Joined to it", calledDuplicatesOf(finding).join(", ")],
    ["Outcome", withMeaning(finding.outcome)],
    ["Class", withMeaning(finding.class)],
    ["Suspect", finding.suspect ? MEANINGS.suspect : ""],
    ["Found on", `${labelOf(finding.target, finding.route)}: ${finding.driver}`],
    ["Notice", noticesOf(finding).join("\n")],
  ]);

/** @type {(finding: Finding) => HTMLElement} */
function drawDetails(finding) {
  const { reproduces } = finding;
  const size = plural(finding.instructions, "instruction");
  return drawFacts([
    ["Signature", finding.signature],
    ["Pattern", finding.pattern],
    ["Needs", finding.minimised ? finding.needs : ""],
    ["Features", finding.features],
    ["Size", finding.minimised ? size : `${size}, not minimised`],
    ["Hits", formatCount(finding.hits)],
    ["First seen", formatTime(finding.first_seen)],
    ["Last seen", formatTime(finding.last_seen)],
    ["Reproduces", reproduces && `in ${reproduces.failures} of ${plural(reproduces.runs, "run")}`],
    ["In OpenCL C too", finding.opencl_c],
    ["Shared by", finding.bug.shared ? sharersOf(finding) : ""],
    ["Not on", targetsWith(finding, "passes").join(", ")],
    ["Not known for", targetsWith(finding, "unknown").join(", ")],
  ]);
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
          element("small", buildName(result.driver)),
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
        element("td", other.signature, drawCommand(other.replay)),
        countCell(other.hits),
      ]),
    ),
  );

/** @type {(members: Finding[]) => HTMLElement} */
const drawMembers = (members) =>
  table(
    ["Bug", "Target", "Hits"],
    members.map((member) => [
      element("td", bugLink(member), element("small", `${member.id} · ${member.status}`)),
      element("td", labelOf(member.target, member.route)),
      countCell(member.hits),
    ]),
  );

/** @type {(name: string, text: string) => HTMLElement[]} The keyboard can scroll it. */
const textBlock = (name, text) =>
  text ? [Object.assign(element(`pre.${name}`, text), { tabIndex: 0 })] : [];

/** @type {(finding: Finding) => HTMLElement[]} */
function drawFinding(finding) {
  const file = caseFileOf(finding);
  /** @type {(key: string) => string} */
  const note = (key) => notesOf(file, key).join("\n");
  // Several targets can arrive at one file, whose header tells of the first.
  const isOwn =
    note("target") === finding.target &&
    note("driver-id") === finding.driver_id &&
    note("route") === finding.route;
  const where = isOwn ? "" : `, on ${labelOf(note("target"), note("route"))}: ${note("driver")}`;
  const start = file.text.slice(0, MOST_SHOWN_LETTERS);
  const isWhole = !file.is_cut && start === file.text;
  const caveats = finding.replay_caveat ? [element("p.notice.caveat", finding.replay_caveat)] : [];
  const others = membersOf(finding).filter((member) => member !== finding);
  /** @type {[string, HTMLElement[]][]} */
  const parts = [
    ["Replay", [drawCommand(finding.replay), ...caveats, drawDownload(finding, file)]],
    [`What was seen${where}`, textBlock("seen", note("seen"))],
    [`Bytes${where}`, drawBytes(notesOf(file, "bytes"))],
    [`It passes${where}`, textBlock("passes", note("passes"))],
    [`It still fails${where}`, textBlock("still-fails", note("still-fails"))],
    [`It passes after this edit${where}`, textBlock("nearest-pass", note("nearest-pass"))],
    ["Record a decision", drawTriage(finding)],
    ["Details", [drawDetails(finding)]],
    [`The driver's log${where}`, textBlock("log", note("log"))],
    ["Found on other targets", others.length > 0 ? [drawMembers(others)] : []],
    ["On each driver", [drawResults(finding)]],
    [
      finding.minimised ? "Duplicates" : "Also waiting",
      finding.forms.length > 0 ? [drawCases(finding.forms)] : [],
    ],
    [`${isWhole ? "The" : "The start of the"} file ${finding.file}`, textBlock("module", start)],
  ];
  return [
    drawStanding(finding),
    ...parts.flatMap(([title, nodes]) => (nodes.length ? [element("h3", title), ...nodes] : [])),
  ];
}

/** @type {(id: string) => HTMLElement[]} */
const drawAbsence = (id) => [
  element("p", `${id} may have been minimised since. This command tells what became of it:`),
  drawCommand(commandOnCorpus("triage", id)),
];

/** @type {(typed: string) => Finding | undefined} By its id, the start of that, or a case's id. */
function findingWithId(typed) {
  const id = typed.trim().toLowerCase();
  const begun = ownFindings.filter((finding) => finding.id.startsWith(id));
  return begun.length === 1 ? begun[0] : ownFindings.find((bug) => bug.case_ids.includes(id));
}

/** @type {(id: string) => void} With no id, it closes the one that is open. */
function showFinding(id) {
  const finding = id ? findingWithId(id) : undefined;
  document.title = finding ? `${finding.title.replace(/`/g, "")} · spirvet` : "spirvet report";
  if (!id) return dialog.close();
  const title = element("h2", ...withCode(finding ? finding.title : "No bug has this id"));
  dialog.replaceChildren(
    element(
      "header",
      Object.assign(title, { id: "title", tabIndex: -1 }),
      button(".close", () => go({ ...readAddress(), bug: "" }), "Close"),
    ),
    ...(finding ? drawFinding(finding) : drawAbsence(id)),
  );
  if (!dialog.open) dialog.showModal();
  title.focus();
  dialog.scrollTop = 0;
}
