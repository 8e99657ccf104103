// What the page's words mean, and those that describe a bug.

/** @type {Record<string, string>} */
const MEANINGS = {
  open: "It is not fixed, and waits for a decision.",
  reported: "Someone has told the driver's developers.",
  wontfix: "Someone has decided that it will stay.",
  invalid: "Someone has decided that it is no bug.",
  fixed: "Its cases pass on the newest build that was tried.",
  regression: "It was fixed, and fails again.",
  new: `First seen in the ${NEW_DAYS} days before this page was written.`,
  violation: "A specification is broken.",
  convention: "The specifications are silent, but established practice is broken.",
  divergence: "The driver differs, but it may be free to. This accuses nobody.",
  mismatch: "A value is wrong, and no error says so.",
  crash: "The driver's process died.",
  hang: "A call did not return in time.",
  "build-failure": "A valid module was refused, or a tool made it invalid.",
  "api-error": "A call gave an error where it should not, or none where it should.",
  hit: "One case that failed because of the bug.",
  minimised: "Cut down to a small case that still fails.",
  "not minimised": "Still a large case. It may turn out to be a known bug.",
  suspect: "Two vendors fail alike and none passes, so spirvet may be wrong.",
  "no hardware": "It has failed only in a tool, or on a shim or simulator.",
  target: "One device of one driver, or a tool.",
  node: "One target on one host, in one shard of a campaign.",
  ailing: "A node that has failed, fallen silent, or tests nothing.",
};

/** @type {Record<string, string>} */
const STATUS_TONES = {
  open: "warn",
  reported: "info",
  wontfix: "plain",
  invalid: "plain",
  fixed: "good",
};

/** @type {(finding: Finding) => {word: string, tone: string}[]} What its badges say. */
function marksOf(finding) {
  const { bug, status } = finding;
  const sharers = targetsWith(finding, "has-bug").length;
  const failing = failingTargets(finding);
  const isOffHardware = failing.length > 0 && failing.every((target) => target.notice);
  return [
    { word: status, tone: STATUS_TONES[status], holds: status !== "open" },
    { word: "regression", tone: "bad.found", holds: finding.regression },
    { word: "new", tone: "info", holds: isSince(finding.first_seen, newSince) },
    { word: "not minimised", tone: "plain", holds: !finding.minimised },
    { word: "no hardware", tone: "plain", holds: isOffHardware },
    { word: "suspect", tone: "warn", holds: finding.suspect },
    { word: `shared by ${sharers}`, tone: "info", holds: bug.shared },
    { word: `only on ${sharersOf(finding)}`, tone: "bad", holds: bug.stands_out },
  ].filter((mark) => mark.holds);
}

/** @type {(finding: Finding) => string} "" for none. */
const countDuplicates = ({ forms, minimised }) =>
  minimised && forms.length > 0 ? plural(forms.length, "duplicate") : "";

/** @type {(word: string, node?: HTMLElement) => HTMLElement} */
const explained = (word, node = element("span", word)) => titled(node, MEANINGS[word] || "");

/** @type {(finding: Finding) => Child[]} */
const drawMarks = (finding) =>
  marksOf(finding).flatMap(({ word, tone }) => [" ", explained(word, badge(tone, word))]);

/** @type {(words: string[]) => HTMLElement} */
const defineWords = (words) =>
  element("dl", ...words.flatMap((word) => [element("dt", word), element("dd", MEANINGS[word])]));

/** @type {(used: string[]) => Child[]} Those in use are in view, and the others a click away. */
function drawGlossary(used) {
  const words = Object.keys(MEANINGS);
  const others = defineWords(words.filter((word) => !used.includes(word)));
  return [
    defineWords(words.filter((word) => used.includes(word))),
    element("details", element("summary", "More words"), others),
  ];
}
