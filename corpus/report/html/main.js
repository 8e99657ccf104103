// Draws the page from its address, and puts the filters' choices there.

const filters = /** @type {HTMLFormElement} */ (byId("filters"));

const fields = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ (
  Array.from(filters.querySelectorAll("[name]"))
);

/** @type {(name: string, values: string[]) => void} Adds those that the filter lacks. */
function offer(name, values) {
  const field = filters.elements.namedItem(name);
  if (!(field instanceof HTMLSelectElement)) return;
  const offered = new Set(Array.from(field.options, (option) => option.value));
  for (const value of new Set(values)) if (!offered.has(value)) field.add(new Option(value, value));
}

/** @type {() => Choices} */
const readFilters = () => Object.fromEntries(fields.map(({ name, value }) => [name, value]));

/** @type {(address: Choices) => void} */
function setFilters(address) {
  for (const field of fields) {
    const value = address[field.name] || "";
    // A link can name a target that has gone since.
    offer(field.name, [value]);
    if (field.value !== value) field.value = value;
  }
}

/** @type {(choices: Choices, page: number) => void} */
function drawLists(choices, page) {
  const shown = chosenFindings(choices);
  const { target } = choices;
  const tested = report.drivers.filter(
    (tally) => isOfTarget(tally.name, target) && hasCounts(tally),
  );
  byId("count").textContent = `${formatCount(shown.length)} of ${plural(findings.length, "bug")}`;
  byId("matrix").replaceChildren(drawMatrix(shown, target, page));
  byId("plot").replaceChildren(drawPlot(shown, byId("plot").clientWidth));
  byId("nodes").replaceChildren(drawNodes(target));
  byId("flaky").replaceChildren(
    drawFlakes(report.flaky.filter((flake) => isOfTarget(flake.target, target))),
  );
  byId("gaps").replaceChildren(drawGaps(tested));
  byId("features").replaceChildren(drawFeatures(tested));
}

/** @type {string | null} The address that the lists show. */
let listsAddress = null;

/** @type {(page: number) => void} */
function rememberPage(page) {
  writeAddress({ ...readAddress(), page: page > 1 ? String(page) : "" });
  listsAddress = addressOf(readAddress());
}

/** @type {() => void} */
function draw() {
  const { bug = "", ...address } = readAddress();
  // Opening a bug leaves the lists alone, so that the focus can go back to its link.
  if (listsAddress !== addressOf(address)) {
    listsAddress = addressOf(address);
    setFilters(address);
    drawLists(readFilters(), Number(address.page));
  }
  showFinding(bug);
}

/** @type {() => void} */
function hideEmptySections() {
  const counts = {
    lead: findings.length,
    findings: findings.length,
    growth: findings.length,
    spread: targetNames.length,
    farm: report.nodes.length,
    flakes: report.flaky.length,
    coverage: report.drivers.filter(hasCounts).length,
    damage: report.damaged.length,
  };
  for (const [id, count] of Object.entries(counts)) byId(id).hidden = count === 0;
}

offer("target", targetNames);
offer("status", [...Object.keys(STATUS_TONES), "regression"]);
offer("outcome", report.findings.map((row) => row.outcome).sort());
offer("class", ownFindings.map((finding) => finding.class).sort());
// Back undoes a choice, but not each letter of a search.
filters.addEventListener("input", ({ target }) => {
  const isTypingOn = target instanceof HTMLInputElement && readAddress()[target.name];
  go(readFilters(), isTypingOn ? "replaceState" : "pushState");
});
filters.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => go({}));
// The Escape key closes it too.
dialog.addEventListener("close", () => dialog.open || go({ ...readAddress(), bug: "" }));
addEventListener("hashchange", draw);
hideEmptySections();
drawOverview();
byId("damaged").append(drawDamage());
draw();
// Whoever follows a link to a filtered list wants to see it.
if (listsAddress !== "#" && !dialog.open) bringIntoView(byId("findings"));
