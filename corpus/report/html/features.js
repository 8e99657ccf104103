// What each build of a driver has not been tested on, and why; and then all the counts.

/** @typedef {"never" | "lacks" | "left out"} Gap */

/** @type {Record<Gap, string>} The most worrying first. */
const GAP_HEADINGS = {
  never: "Never came up",
  "left out": "Left out by the options",
  lacks: "The device lacks it",
};

/** @type {(tally: DriverTally) => boolean} One that has run no case has no counts. */
const hasCounts = (tally) => Object.values(tally.features).some(Boolean);

/** @type {(tally: DriverTally, feature: string) => Gap | null} */
function gapOf(tally, feature) {
  /** @type {(names?: string) => boolean} */
  const isAmong = (names = "") => names.split(" ").includes(feature);
  if (tally.features[feature] > 0) return null;
  if (isAmong(tally.lacks)) return "lacks";
  return isAmong(tally.left_out) ? "left out" : "never";
}

/** @type {(tally: DriverTally) => Child[]} */
const drawBuild = (tally) => [
  labelOf(tally.name, tally.route),
  element("small.clamped", buildName({ ...tally, target: tally.name })),
  element("small", plural(tally.cases, "case")),
];

/** @type {(tally: DriverTally) => HTMLElement} */
function drawGapsOf(tally) {
  const gaps = groupBy(Object.keys(tally.features), (feature) => gapOf(tally, feature) || "");
  const facts = Object.entries(GAP_HEADINGS).flatMap(([gap, heading]) => {
    const features = gaps.get(gap);
    if (!features) return [];
    // The run files of earlier releases do not say what the device lacks.
    const name = tally.lacks === undefined ? "Not tested; its runs do not say why" : heading;
    const term = element(gap === "never" ? "dt.notice" : "dt", name);
    return [term, element("dd", features.join(", "))];
  });
  return element("td.gaps", facts.length > 0 ? element("dl", ...facts) : "Every feature came up.");
}

/** @type {(tallies: DriverTally[]) => HTMLElement} */
const drawGaps = (tallies) =>
  paged(tallies, 16, (page) =>
    table(
      ["Driver", "Gaps"],
      page.map((tally) => [element("td.build", ...drawBuild(tally)), drawGapsOf(tally)]),
    ),
  );

/** @type {(tally: DriverTally, feature: string) => HTMLElement} */
function drawShare(tally, feature) {
  const gap = gapOf(tally, feature);
  if (gap) return element("td.number", badge(gap === "never" ? "warn" : "plain", gap));
  const count = tally.features[feature];
  const share = `${((100 * count) / tally.cases).toFixed(1)}%`;
  const cell = element("td.number.share", formatCount(count));
  cell.style.setProperty("--share", share);
  return titled(cell, `${share} of its cases`);
}

/** @type {(page: DriverTally[]) => HTMLElement} The features with most gaps come first. */
function drawFeaturePage(page) {
  /** @type {(feature: string) => number} */
  const gaps = (feature) => page.filter((tally) => gapOf(tally, feature)).length;
  const features = Object.keys(page[0].features).sort((a, b) => gaps(b) - gaps(a));
  const grid = table(
    ["Feature", ...page.map((tally) => element("th.driver", ...drawBuild(tally)))],
    features.map((feature) => [
      element("td", feature),
      ...page.map((tally) => drawShare(tally, feature)),
    ]),
  );
  return Object.assign(grid, { tabIndex: 0 });
}

/** @type {(tallies: DriverTally[]) => HTMLElement} */
const drawFeatures = (tallies) => paged(tallies, 8, drawFeaturePage);
