// The data that page.c embeds: what `report --json` prints, and each finding's file.

/**
 * @typedef {{target: string, route: string, driver_id: string}} DriverKey
 * @typedef {DriverKey & {driver: string}} Driver
 * @typedef {{file: string, outcome: string, signature: string, hits: number, replay: string}} Case
 * @typedef {Driver & Case & {class: string, instructions: number, suspect: boolean,
 *   minimised: boolean, primary: boolean, features: string, needs: string, forms: Case[],
 *   first_seen: string | null, last_seen: string | null, opencl_c?: string,
 *   id: string, status: string, pattern: string, title: string,
 *   driver_builds: {driver: string, driver_id: string, fails: boolean}[],
 *   reproduces?: {failures: number, runs: number}}} Row
 * @typedef {{name: string, driver_id: string, result: string, outcome: string | null,
 *   signature: string, finding: string | null, notice: string | null}} Involvement
 * @typedef {{id: string, finding: string, hits: number, shared: boolean, stands_out: boolean,
 *   targets: Involvement[]}} Bug
 * @typedef {Row & {index: number, bug: Bug}} Finding of one target
 * @typedef {DriverKey & {signature: string, hits: number, replay?: string}} Flake
 * @typedef {{name: string, route: string, driver: string, cases: number, failures: number,
 *   flaky: number, skipped: number, pauses: number, elapsed: number, started: string | null,
 *   updated: string | null, notice: string | null}} Tally
 * @typedef {Tally & {features: Record<string, number>}} TargetTally
 * @typedef {Tally & {host: string, health: string, ailment: string,
 *   shard?: {index: number, count: number}}} NodeTally
 * @typedef {{problem: string, finding: Row | null, replaced_by: string | null}} Damage
 * @typedef {{text: string, is_cut?: boolean, error?: string}} CaseFile
 * @typedef {object} Result what a file did on one driver
 * @property {Driver} driver
 * @property {string} outcome
 * @property {string} detail
 * @property {boolean} isCertain false if it may have been another version of the driver
 */

/** @type {(id: string) => unknown} */
const embedded = (id) => JSON.parse(byId(id).textContent || "");

const about = /** @type {{folder: string, written: string, version: string}} */ (embedded("about"));
const report = /** @type {{findings: Row[], bugs: Bug[], flaky: Flake[], targets: TargetTally[],
  drivers: (Tally & {driver_id: string})[], nodes: NodeTally[],
  damaged: Damage[]}} */ (embedded("report"));

const NO_EVIDENCE = "it passes, but might pass even if it had this bug";

const HOUR = 3600 * 1000;
const DAY = 24 * HOUR;

/** @type {(target: string, route: string) => string} */
const labelOf = (target, route) => (route === "il" ? target : `${target} (${route})`);

/** @type {(driver: DriverKey) => string} */
const keyOf = (driver) => [driver.target, driver.route, driver.driver_id].join("\n");

const bugsByFinding = new Map(
  report.bugs.flatMap((bug) => bug.targets.map((target) => [target.finding, bug])),
);

const findingsByBug = groupBy(
  report.findings
    .filter((row) => row.primary)
    .map((row, index) => ({ ...row, index, bug: /** @type {Bug} */ (bugsByFinding.get(row.id)) })),
  (finding) => finding.bug.id,
);

/** @type {(finding: Finding) => Finding[]} Those of all targets that have its bug. */
const membersOf = (finding) => findingsByBug.get(finding.bug.id) || [];

/** @type {Finding[]} One for each bug, with the hits and dates of all its targets. */
const findings = report.bugs.map((bug) => {
  const members = findingsByBug.get(bug.id) || [];
  const dates = members.flatMap((member) => [member.first_seen, member.last_seen]);
  const known = dates.filter(Boolean).sort();
  return {
    ...members.filter((member) => member.id === bug.finding)[0],
    id: bug.id,
    hits: bug.hits,
    first_seen: known[0] || null,
    last_seen: known[known.length - 1] || null,
  };
});

/** @type {(finding: Finding, result: string) => string[]} */
const targetsWith = (finding, result) =>
  finding.bug.targets.filter((target) => target.result === result).map((target) => target.name);

/** @type {Driver[]} */
const drivers = Array.from(
  groupBy(
    [
      ...report.drivers
        .filter((tally) => tally.driver_id)
        .map((tally) => ({ ...tally, target: tally.name })),
      ...report.findings,
    ],
    keyOf,
  ).values(),
  (group) => group[0],
).sort((a, b) => keyOf(a).localeCompare(keyOf(b), "en", { numeric: true }));

const driversByTarget = groupBy(drivers, (driver) => driver.target);

const failuresByFile = groupBy(
  report.findings.flatMap((row) => [
    row,
    ...(row.forms || []).map((duplicate) => ({ ...row, ...duplicate })),
  ]),
  (row) => row.file,
);

/** @type {(finding: Finding) => Row[]} */
const failuresOf = (finding) =>
  membersOf(finding).flatMap((member) => failuresByFile.get(member.file) || []);

/** @type {(finding: Finding) => Involvement[]} */
const failingTargets = (finding) =>
  finding.bug.targets.filter(({ result }) => result === "has-bug" || result === "fails");

/** @type {(finding: Finding) => string[]} For the failing targets that are no hardware. */
const noticesOf = (finding) =>
  [...groupBy(failingTargets(finding), (target) => target.notice || "")]
    .filter(([notice]) => notice)
    .map(([notice, targets]) => `${targets.map((target) => target.name).join(", ")}: ${notice}`);

/** @type {(finding: Finding) => CaseFile} */
const caseFileOf = (finding) => /** @type {CaseFile} */ (embedded(`case-${finding.index}`));

/** @type {(age: number) => string} The minute that long before the page was written. */
const minuteBefore = (age) => new Date(Date.parse(about.written) - age).toISOString().slice(0, 16);

/** @type {(time: string | null, minute: string) => boolean} */
const isSince = (time, minute) => (time || "") >= minute;

/**
 * The lines of one key in a case file's header.
 * @type {(file: CaseFile, key: string) => string[]}
 */
function notesOf(file, key) {
  const values = [];
  for (const line of file.text.split("\n")) {
    if (/^\s*[^;\s]/.test(line)) break;
    const note = /^\s*;+\s*([a-z-]+)\s*:[ \t]?(.*)$/s.exec(line);
    if (note && note[1] === key) values.push(note[2].trimEnd());
  }
  return values;
}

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
