// Commands to paste into a shell, and the case file to take along.

/** @type {(word: string) => string} As support/shell.c does it. */
const shellWord = (word) => (/^[\w+./:,@-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`);

/** @type {(...words: string[]) => string} */
const commandOnCorpus = (...words) =>
  [about.program, ...words, "--corpus", about.folder].map(shellWord).join(" ");

/** @type {(command: string) => HTMLElement} */
function drawCommand(command) {
  const text = Object.assign(element("pre.command", command), { tabIndex: 0 });
  const select = () => /** @type {Selection} */ (getSelection()).selectAllChildren(text);
  text.addEventListener("focus", select);
  // There is no navigator.clipboard on a page that a farm serves over plain HTTP.
  const copy = button(
    ".copy",
    () => {
      select();
      copy.textContent = document.execCommand("copy") ? "Copied" : "Press Control-C";
    },
    "Copy",
  );
  copy.addEventListener("blur", () => (copy.textContent = "Copy"));
  return element("div.pastable", text, copy);
}

/** @type {(finding: Finding, file: CaseFile) => HTMLElement} */
function drawDownload(finding, file) {
  if (file.error) return element("p.notice", file.error);
  if (file.is_cut) return element("p.notice", "The case file is too large for this page to hold.");
  const name = finding.file.replace(/.*\//s, "");
  // With a type of text, a browser would add .txt to the name.
  const href = URL.createObjectURL(new Blob([file.text], { type: "application/octet-stream" }));
  return element(
    "p",
    Object.assign(element("a.download", `Download ${name}`), { href, download: name }),
    element("span.quiet", " To replay a copy, put its full path in place of the last word."),
  );
}

/** @type {(finding: Finding) => HTMLElement[]} Fields, and the command that records them. */
function drawTriage(finding) {
  const statuses = Object.keys(STATUS_TONES).filter((status) => status !== "fixed");
  const status = document.createElement("select");
  status.append(new Option("As it is", ""), ...statuses.map((name) => new Option(name)));
  /** @type {[string, string, HTMLSelectElement | HTMLInputElement][]} */
  const fields = [
    ["Status", "status", status],
    ["Link", "link", document.createElement("input")],
    ["Note", "note", document.createElement("input")],
    ["Duplicate of (id)", "same-as", document.createElement("input")],
  ];
  const labels = fields.map(([label, name, field]) =>
    element("label", label, Object.assign(field, { name })),
  );
  const form = element("div.fields.triage", ...labels);
  const result = element("div.triage");
  const update = () => {
    const options = fields.flatMap(([, name, { value }]) =>
      value.trim() ? [`--${name}`, value.trim()] : [],
    );
    result.replaceChildren(drawCommand(commandOnCorpus("triage", finding.id, ...options)));
  };
  form.addEventListener("input", update);
  update();
  const hint = "Fill in what you have decided, run the command, and write this page again.";
  return [form, result, element("p.quiet", hint)];
}
