// What a bug's cases did on each build of each driver.

/**
 * @typedef {object} Result what a file did on one driver
 * @property {Driver} driver
 * @property {string} outcome
 * @property {string} detail
 * @property {boolean} isCertain false if it may have been another version of the driver
 */

const NO_EVIDENCE = "it passes, but might pass even if it had this bug";

/**
 * Skips on other targets, and the passes that an earlier release saw, are only in
 * the file's `elsewhere` notes.
 * @type {(file: CaseFile) => Result[]}
 */
function notedResults(file) {
  const ids = notesOf(file, "elsewhere-id");
  return notesOf(file, "elsewhere").flatMap((line) => {
    const note =
      /^\s*(.*?)( \(source\))?: ((pass|skip|flaky|mismatch|crash|hang|build-failure|api-error)\b.*)$/s.exec(
        line,
      );
    if (!note || note[3].startsWith("skip: not tried")) return [];
    const [, target, suffix = "", detail, outcome] = note;
    const route = suffix ? "source" : "il";
    const versions = (driversByTarget.get(target) || []).filter((driver) => driver.route === route);
    const prefix = `${target}${suffix}: `;
    const id = ids.find((other) => other.startsWith(prefix));
    return versions
      .filter((driver) => !id || id === prefix + driver.driver_id)
      .map((driver) => ({
        driver,
        outcome,
        detail,
        isCertain: Boolean(id) || versions.length === 1,
      }));
  });
}

/** @type {(finding: Finding) => Result[]} On the last build of each target that was tried. */
const replayedResults = ({ bug, route }) =>
  bug.targets.flatMap(({ name, driver_id, result, outcome, signature }) => {
    const key = keyOf({ target: name, route, driver_id });
    const driver = (driversByTarget.get(name) || []).find((other) => keyOf(other) === key);
    if (!driver || !outcome) return [];
    return result === "unknown"
      ? { driver, outcome: "no evidence", detail: NO_EVIDENCE, isCertain: true }
      : { driver, outcome, detail: signature || outcome, isCertain: true };
  });

/**
 * By the key of the driver. One that is missing has not been tried.
 * @type {(finding: Finding) => Map<string, Result>}
 */
function resultsOf(finding) {
  const members = membersOf(finding);
  const failures = [...failuresOf(finding), ...members].map((row) => ({
    driver: row,
    outcome: row.outcome,
    detail: row.signature,
    isCertain: true,
  }));
  const builds = members.flatMap(({ target, route, driver_builds }) =>
    driver_builds.map((build) => ({
      driver: { ...build, target, route },
      outcome: build.fails ? "fails" : "pass",
      detail: build.fails ? "the bug shows on this build too" : "its cases pass on this build",
      isCertain: true,
    })),
  );
  const noted = notedResults(caseFileOf(finding));
  const results = [...noted, ...replayedResults(finding), ...builds, ...failures];
  return new Map(results.map((result) => [keyOf(result.driver), result]));
}

/** @type {Record<string, string>} Of the results that do not show the bug. */
const HARMLESS_TONES = { pass: "good", skip: "plain", "no evidence": "plain", flaky: "warn" };

/** @type {(result: Result | undefined, finding: Finding) => HTMLElement} */
function drawResult(result, finding) {
  if (!result) return titled(element("span.quiet.untried", "–"), "not tried");
  const tone = HARMLESS_TONES[result.outcome] || "bad";
  if (!result.isCertain)
    return titled(
      badge("plain", `${result.outcome}?`),
      `${result.detail}; the file does not say on which version of this driver`,
    );
  const isOwn = membersOf(finding).some((member) => keyOf(member) === keyOf(result.driver));
  return titled(badge(isOwn ? `${tone}.found` : tone, result.outcome), result.detail);
}
