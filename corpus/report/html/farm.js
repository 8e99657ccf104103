// What was run: the nodes, the flaky failures, and the files that were lost.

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

/** @type {(target: string) => Child} */
function mentionHiddenNodes(target) {
  const hidden = report.nodes.filter((node) => isAiling(node) && !isOfTarget(node.name, target));
  if (hidden.length === 0) return "";
  const names = [...new Set(hidden.map((node) => node.name))].join(", ");
  return element(
    "p.notice",
    `The target filter hides ${plural(hidden.length, "ailing node")} of ${names}. `,
    sectionLink("farm", {}, "Show all nodes"),
  );
}

/** @type {(target: string) => HTMLElement} */
function drawNodes(target) {
  const nodes = report.nodes.filter((node) => isOfTarget(node.name, target));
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
    mentionHiddenNodes(target),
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
          element("td", flake.signature, flake.replay ? drawCommand(flake.replay) : ""),
          countCell(flake.hits),
        ]),
      ),
  );

/** @type {(damage: Damage) => string} */
const describeDamage = ({ problem, finding, replaced_by: heir }) =>
  [
    problem,
    finding && `it held, for ${labelOf(finding.target, finding.route)}: ${finding.signature}`,
    heir && `${heir} is used in its place`,
  ]
    .filter(Boolean)
    .join("\n  ");

/** @type {() => HTMLElement} */
const drawDamage = () =>
  paged(report.damaged, 10, (page) => element("pre", page.map(describeDamage).join("\n")));
