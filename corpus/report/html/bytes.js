// The picture of an argument's bytes, from a case file's `bytes` notes.

/** @typedef {{title: string, rows: Map<string, string[]>}} ByteMap */

/** @type {(lines: string[]) => ByteMap[]} */
function parseByteMaps(lines) {
  /** @type {ByteMap[]} */
  const maps = [];
  for (const line of lines) {
    const [name, ...words] = line.trim().split(/\s+/);
    if (name === "argument") maps.push({ title: line, rows: new Map() });
    else if (maps.length > 0) maps[maps.length - 1].rows.set(name, words);
  }
  return maps;
}

/** @type {(offset: number, expected: string, seen: string) => HTMLElement} */
function drawByte(offset, expected, seen) {
  let cell = element("span.byte", expected);
  if (expected === "..") cell = element("span.byte.padding");
  else if (expected === "??") cell = element("span.byte.undefined", expected);
  else if (seen !== ".." && seen !== expected)
    cell = element("span.byte.wrong", element("span", expected), element("b", seen));
  cell.dataset.offset = String(offset);
  return titled(cell, `offset ${offset}`);
}

/** @type {(map: ByteMap) => HTMLElement} */
function drawByteMap({ title, rows }) {
  const members = (rows.get("offset") || []).map((offset, column) => {
    /** @type {(row: string) => string} */
    const word = (row) => (rows.get(row) || [])[column] || "";
    const seen = word("seen").match(/../g) || [];
    const bytes = (word("expected").match(/../g) || []).map((expected, i) =>
      drawByte(Number(offset) + i, expected, seen[i] || ".."),
    );
    const name = element("small", word("member"));
    return element("div.member", name, element("div", ...bytes), element("small", offset));
  });
  return element("figure", element("figcaption", title), element("div.members", ...members));
}

/** @type {(lines: string[]) => HTMLElement[]} */
function drawBytes(lines) {
  const figures = parseByteMaps(lines).map(drawByteMap);
  const legend = [
    ["", "member, in memory order, above its offset"],
    [".padding", "padding"],
    [".undefined", "not compared"],
    [".wrong", "wrong: expected above, seen below"],
  ].flatMap(([kind, meaning]) => [element(`span.byte${kind}`), meaning]);
  return figures.length > 0 ? [...figures, element("div.legend", ...legend)] : [];
}
