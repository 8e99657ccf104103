// How the number of bugs has grown.

/** @type {(tag: string, attributes: Record<string, unknown>, text?: string) => SVGElement} */
function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return node;
}

/** @type {(most: number) => number} A round step that reaches `most` in at most five. */
function axisStep(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 5, 1)));
  return power * ([1, 2, 5].find((factor) => 5 * factor * power >= most) || 10);
}

/** @type {(shown: Finding[], width: number) => Element} */
function drawPlot(shown, width) {
  /** @type {(stamps: (string | null)[]) => number[]} */
  const sorted = (stamps) =>
    stamps.flatMap((stamp) => (stamp ? [Date.parse(stamp)] : [])).sort((a, b) => a - b);
  const times = sorted(shown.map((finding) => finding.first_seen));
  if (times.length === 0) return element("p.quiet", "No bug here has a date.");
  // To the end of the last run, since a long flat stretch is news too.
  const span = sorted([
    ...shown.map((finding) => finding.first_seen),
    ...report.targets.flatMap((tally) => [tally.started, tally.updated]),
  ]);
  const start = span[0];
  const duration = Math.max(span[span.length - 1] - start, 1000);
  const [left, right, top, bottom] = [56, width - 12, 10, 190];
  const step = axisStep(times.length);
  const most = Math.ceil(times.length / step) * step;
  /** @type {(time: number) => number} */
  const x = (time) => Math.round(left + ((right - left) * (time - start)) / duration);
  /** @type {(count: number) => number} */
  const y = (count) => bottom - ((bottom - top) * count) / most;

  const label = `${plural(times.length, "bug")}, by when each was first seen`;
  const plot = shape("svg", { viewBox: `0 0 ${width} 216`, role: "img", "aria-label": label });
  for (let count = 0; count <= most; count += step)
    plot.append(
      shape("line", { x1: left, x2: right, y1: y(count), y2: y(count) }),
      shape("text", { x: left - 8, y: y(count) + 4, "text-anchor": "end" }, formatCount(count)),
    );
  const ticks = width < 800 ? 1 : 4;
  for (let tick = 0; tick <= ticks; tick++) {
    const time = start + (duration * tick) / ticks;
    const stamp = new Date(time).toISOString();
    const anchor = { 0: "start", [ticks]: "end" }[tick] || "middle";
    const text = duration < HOUR ? stamp.slice(11, 19) : formatTime(stamp);
    plot.append(shape("text", { x: x(time), y: bottom + 20, "text-anchor": anchor }, text));
  }
  const heights = new Map(times.map((time, i) => [x(time), y(i + 1)]));
  const steps = Array.from(heights, ([at, height]) => `H${at}V${height.toFixed(1)}`);
  const curve = `M${left},${bottom}${steps.join("")}H${right}`;
  plot.append(
    shape("path", { class: "area", d: `${curve}V${bottom}Z` }),
    shape("path", { class: "curve", d: curve }),
  );
  return element("div", element("p.quiet", `${label}. The filters apply.`), plot);
}
