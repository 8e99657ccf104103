// The data that page.c embeds: what `report --json` prints, and each finding's file.

/**
 * @typedef {{target: string, route: string, driver_id: string}} DriverKey
 * @typedef {DriverKey & {driver: string}} Driver
 * @typedef {{file: string, outcome: string, signature: string, hits: number, replay: string}} Case
 * @typedef {Driver & Case & {class: string, instructions: number, suspect: boolean,
 *   minimised: boolean, primary: boolean, features: string, needs: string, forms: Case[],
 *   first_seen: string | null, last_seen: string | null, opencl_c?: string,
 *   id: string, status: string, pattern: string,
 *   driver_builds: {driver: string, driver_id: string, fails: boolean}[],
 *   reproduces?: {failures: number, runs: number}}} Row
 * @typedef {Row & {index: number}} Finding
 * @typedef {DriverKey & {signature: string, hits: number, replay?: string}} Flake
 * @typedef {{name: string, route: string, driver: string, cases: number, failures: number,
 *   flaky: number, skipped: number, pauses: number, elapsed: number, started: string | null,
 *   updated: string | null}} Tally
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
const report = /** @type {{findings: Row[], flaky: Flake[], targets: TargetTally[],
  drivers: (Tally & {driver_id: string})[], nodes: NodeTally[],
  damaged: Damage[]}} */ (embedded("report"));

const HOUR = 3600 * 1000;
const DAY = 24 * HOUR;

/** @type {(target: string, route: string) => string} */
const labelOf = (target, route) => (route === "il" ? target : `${target} (${route})`);

/** @type {(driver: DriverKey) => string} */
const keyOf = (driver) => [driver.target, driver.route, driver.driver_id].join("\n");

/** @type {Finding[]} */
const findings = report.findings
  .filter((row) => row.primary)
  .map((row, index) => Object.assign(row, { index }));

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
const failuresOf = (finding) => failuresByFile.get(finding.file) || [];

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
 * Passes and skips on other targets are only in the file's `elsewhere` notes.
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

/**
 * By the key of the driver. One that is missing has not been tried.
 * @type {(finding: Finding) => Map<string, Result>}
 */
function resultsOf(finding) {
  const failures = [...failuresOf(finding), finding].map((row) => ({
    driver: row,
    outcome: row.outcome,
    detail: row.signature,
    isCertain: true,
  }));
  const builds = finding.driver_builds.map((build) => ({
    driver: { ...build, target: finding.target, route: finding.route },
    outcome: build.fails ? "fails" : "pass",
    detail: build.fails ? "the bug shows on this build too" : "its cases pass on this build",
    isCertain: true,
  }));
  const results = [...notedResults(caseFileOf(finding)), ...builds, ...failures];
  return new Map(results.map((result) => [keyOf(result.driver), result]));
}
