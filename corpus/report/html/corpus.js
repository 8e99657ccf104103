// The data that page.c embeds: what `report --json` prints, and each finding's file.

/**
 * @typedef {{target: string, route: string, driver_id: string}} DriverKey
 * @typedef {DriverKey & {driver: string}} Driver
 * @typedef {{file: string, outcome: string, signature: string, hits: number, replay: string}} Case
 * @typedef {Driver & Case & {class: string, instructions: number, suspect: boolean,
 *   minimised: boolean, primary: boolean, features: string, needs: string, forms: Case[],
 *   first_seen: string | null, last_seen: string | null, opencl_c?: string,
 *   id: string, title: string, status: string, link: string | null, note: string | null,
 *   regression: boolean, pattern: string, replay_caveat?: string,
 *   case_ids: string[], called_duplicates: string[],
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
 * @typedef {Tally & {driver_id: string, features: Record<string, number>, lacks?: string,
 *   left_out?: string}} DriverTally
 * @typedef {Tally & {host: string, health: string, ailment: string,
 *   shard?: {index: number, count: number}}} NodeTally
 * @typedef {{problem: string, finding: Row | null, replaced_by: string | null}} Damage
 * @typedef {{text: string, is_cut?: boolean, error?: string}} CaseFile
 */

/** @type {(id: string) => unknown} */
const embedded = (id) => JSON.parse(byId(id).textContent || "");

const about = /** @type {{program: string, folder: string, written: string,
  version: string}} */ (embedded("about"));
const report = /** @type {{findings: Row[], bugs: Bug[], flaky: Flake[], targets: Tally[],
  drivers: DriverTally[], nodes: NodeTally[], damaged: Damage[]}} */ (embedded("report"));

const HOUR = 3600 * 1000;
const NEW_DAYS = 7;

/** The minute from which a bug is new. */
const newSince = new Date(Date.parse(about.written) - NEW_DAYS * 24 * HOUR)
  .toISOString()
  .slice(0, 16);

/** @type {(target: string, route: string) => string} */
const labelOf = (target, route) => (route === "il" ? target : `${target} (${route})`);

/** @type {(driver: DriverKey) => string} */
const keyOf = (driver) => [driver.target, driver.route, driver.driver_id].join("\n");

const bugsByFinding = new Map(
  report.bugs.flatMap((bug) => bug.targets.map((target) => [target.finding, bug])),
);

/** @type {Finding[]} Each target's own, in the order of reading. */
const ownFindings = report.findings
  .filter((row) => row.primary)
  .map((row, index) => ({ ...row, index, bug: /** @type {Bug} */ (bugsByFinding.get(row.id)) }));

const findingsByBug = groupBy(ownFindings, (finding) => finding.bug.id);

/** @type {(finding: Finding) => Finding[]} Those of all targets that have its bug. */
const membersOf = (finding) => findingsByBug.get(finding.bug.id) || [];

/** @type {Finding[]} One for each bug, with the hits and dates of all its targets. */
const findings = report.bugs.map((bug) => {
  const members = findingsByBug.get(bug.id) || [];
  const dates = members.flatMap((member) => [member.first_seen, member.last_seen]);
  const known = dates.filter(Boolean).sort();
  return {
    ...members.filter((member) => member.id === bug.finding)[0],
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

const targetNames = [
  ...new Set([...driversByTarget.keys(), ...report.targets.map((tally) => tally.name)]),
];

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

/** @type {(finding: Finding) => string} The targets that have its bug. */
const sharersOf = (finding) =>
  targetsWith(finding, "has-bug")
    .map((name) => labelOf(name, finding.route))
    .join(", ");

/** @type {(driver: Driver) => string} Development builds share a version, and get their id too. */
function buildName(driver) {
  const hasTwin = (driversByTarget.get(driver.target) || []).some(
    (other) => other.driver === driver.driver && other.driver_id !== driver.driver_id,
  );
  return hasTwin ? `${driver.driver_id.slice(0, 8)}: ${driver.driver}` : driver.driver;
}

/** @type {(finding: Finding) => CaseFile} */
const caseFileOf = (finding) => /** @type {CaseFile} */ (embedded(`case-${finding.index}`));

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
