// What was run: the nodes, the flaky failures and the features.

/** @type {Record<string, string>} The worst first. */
const HEALTH_TONES = {
  failed: "bad",
  unhealthy: "bad",
  silent: "warn",
  idle: "warn",
  running: "good",
  ended: "plain",
};

/** @type {(node: NodeTally) => boolean} */
const isAiling = (node) => node.ailment !== "";

/** @type {(node: NodeTally) => HTMLElement[]} */
function drawNode(node) {
  return [
    element("td", badge(HEALTH_TONES[node.health], node.health), element("small", node.ailment)),
    element(
      "td",
      node.host,
      element("small", node.shard ? `shard ${node.shard.index}/${node.shard.count}` : ""),
    ),
    element("td", labelOf(node.name, node.route), element("small", node.driver)),
    element("td.number", node.elapsed > 0 ? (node.cases / node.elapsed).toFixed(2) : "–"),
    ...[node.cases, node.failures, node.flaky, node.skipped, node.pauses].map(countCell),
    element("td.date", formatTime(node.updated)),
  ];
}

/** @type {(nodes: NodeTally[]) => HTMLElement} */
function drawNodes(nodes) {
  const byHealth = groupBy(nodes, (node) => node.health);
  const heads = [
    "Health",
    "Host",
    "Target",
    "Cases/s",
    "Cases",
    "Failures",
    "Flaky",
    "Skipped",
    "Pauses",
    "Last heard",
  ];
  const worstFirst = Object.keys(HEALTH_TONES).flatMap((health) => byHealth.get(health) || []);
  const counts = Array.from(
    byHealth,
    ([health, group]) => `${formatCount(group.length)} ${health}`,
  );
  return element(
    "div",
    element("p.quiet", counts.join(", ")),
    paged(worstFirst, 15, (page) => table(heads, page.map(drawNode))),
  );
}

/** @type {(flakes: Flake[]) => HTMLElement} */
const drawFlakes = (flakes) =>
  paged(
    [...flakes].sort((a, b) => b.hits - a.hits),
    10,
    (page) =>
      table(
        ["Target", "Signature", "Hits"],
        page.map((flake) => [
          element("td", labelOf(flake.target, flake.route)),
          element("td", flake.signature, flake.replay ? element("pre.command", flake.replay) : ""),
          countCell(flake.hits),
        ]),
      ),
  );

/** @type {(target: TargetTally, feature: string) => HTMLElement} */
function drawShare(target, feature) {
  const count = target.features[feature];
  // A target that has run no case has no counts.
  if (!Object.values(target.features).some(Boolean)) return element("td.number.quiet", "–");
  if (!count) return element("td.number", badge("warn", "never"));
  const share = `${((100 * count) / target.cases).toFixed(1)}%`;
  const cell = element("td.number.share", formatCount(count));
  cell.style.setProperty("--share", share);
  return titled(cell, `${share} of its cases`);
}

/** @type {(targets: TargetTally[]) => HTMLElement} */
const drawFeatures = (targets) =>
  paged(targets, MOST_DRIVERS, (page) =>
    table(
      [
        "Feature",
        ...page.map((target) =>
          element(
            "th.number",
            labelOf(target.name, target.route),
            element("small", plural(target.cases, "case")),
          ),
        ),
      ],
      Object.keys(page[0].features).map((feature) => [
        element("td", feature),
        ...page.map((target) => drawShare(target, feature)),
      ]),
    ),
  );
