// Which bugs a reader's choices leave. Every count on the page is the length of such a list.

/** @type {(time: string | null) => number} */
const instantOf = (time) => Date.parse(time || "") || 0;

/** @type {(a: Finding, b: Finding) => number} */
const readingOrder = (a, b) =>
  Number(b.status === "open") - Number(a.status === "open") || a.index - b.index;

/** @type {Map<string, (a: Finding, b: Finding) => number>} */
const ORDERS = new Map([
  ["first", (a, b) => instantOf(b.first_seen) - instantOf(a.first_seen)],
  ["last", (a, b) => instantOf(b.last_seen) - instantOf(a.last_seen)],
  ["hits", (a, b) => b.hits - a.hits],
]);

/** @type {(name: string, target: string) => boolean} No target means all. */
const isOfTarget = (name, target) => !target || name === target;

/** @type {(finding: Finding) => {target: string, outcome: string | null}[]} */
const outcomesOf = (finding) => [
  ...failuresOf(finding),
  ...failingTargets(finding).map(({ name, outcome }) => ({ target: name, outcome })),
];

/** @type {(finding: Finding, target: string) => Finding} With the status that it has there. */
function asOnTarget(finding, target) {
  const own = membersOf(finding).find((member) => member.target === target);
  if (own) return own;
  const undecided = finding.status === "fixed" ? "open" : finding.status;
  const status = targetsWith(finding, "passes").includes(target) ? "fixed" : undecided;
  return { ...finding, status, regression: false };
}

/** The bugs that fail or failed on each target, wherever they were found. */
const findingsByTarget = groupBy(
  findings.flatMap((finding) =>
    Array.from(new Set(outcomesOf(finding).map((row) => row.target)), (target) => ({
      target,
      finding: asOnTarget(finding, target),
    })),
  ),
  (pair) => pair.target,
);

/** @type {(finding: Finding) => (string | null)[]} */
const wordsOf = (finding) => [
  ...[finding, ...finding.forms].flatMap((other) => [other.signature, other.file]),
  ...[finding.id, finding.title, finding.link, finding.note, finding.pattern, finding.features],
  ...finding.case_ids,
  ...[labelOf(finding.target, finding.route), finding.driver, finding.driver_id],
];

/** @type {WeakMap<Finding, string>} */
const searchTexts = new WeakMap();

/** @type {(text: string) => string} */
const searchable = (text) => text.toLowerCase().replace(/`/g, "");

/** @type {(finding: Finding) => string} All that its row says, and what lies behind it. */
function searchTextOf(finding) {
  const text =
    searchTexts.get(finding) ||
    searchable(
      [
        ...[finding.status, finding.class, finding.needs, countDuplicates(finding)],
        ...noticesOf(finding),
        ...marksOf(finding).map((mark) => mark.word),
        ...outcomesOf(finding).flatMap((row) => [row.target, row.outcome]),
        ...finding.bug.targets.map((target) => target.outcome),
        ...membersOf(finding).flatMap(wordsOf),
      ].join("\n"),
    );
  searchTexts.set(finding, text);
  return text;
}

/** @type {Record<string, (finding: Finding, value: string, choices: Choices) => boolean>} */
const TESTS = {
  status: (finding, status) =>
    status === "regression" ? finding.regression : finding.status === status,
  class: (finding, kind) => finding.class === kind,
  spread: ({ bug }, spread) => (spread === "shared" ? bug.shared : bug.stands_out),
  first: (finding, minute) => isSince(finding.first_seen, minute),
  last: (finding, minute) => isSince(finding.last_seen, minute),
  outcome: (finding, outcome, { target }) =>
    outcomesOf(finding).some((row) => row.outcome === outcome && isOfTarget(row.target, target)),
  text: (finding, text) =>
    searchable(text)
      .split(/\s+/)
      .every((word) => searchTextOf(finding).includes(word)),
};

/** @type {(choices: Choices) => Finding[]} */
function chosenFindings(choices) {
  const tests = Object.entries(TESTS).filter(([name]) => choices[name]);
  const candidates = choices.target
    ? (findingsByTarget.get(choices.target) || []).map((pair) => pair.finding)
    : findings;
  return candidates
    .filter((finding) => tests.every(([name, test]) => test(finding, choices[name], choices)))
    .sort(ORDERS.get(choices.order) || readingOrder);
}
