# The scoring of scripts/bench-triage.

def own: "the driver itself";

# What makes a stored file fail: the faults that do so alone, or the driver with no fault. Of
# several, those that give the stored signature, if any does.
def causes($faults; $corpus; $truth):
    . as $stored
    | [$truth[] | select(.file == $corpus + $stored.file and .outcome != "skip")] as $failures
    | [$failures[] | select(.target == "none") | .signatures] as $own
    | $failures | map(select(.target == "none" or [.signatures] != $own))
    | map(select(any(.signatures[]; . == $stored.signature))) as $alike
    | if any($alike[]; .target == "none") then [own]
      else (if $alike == [] then . else $alike end)
        | map(if .target == "none" then own else $faults[.target | ltrimstr("only-") | tonumber] end)
      end;

# A row with several causes counts for the one that has the fewest rows.
def assign:
    reduce sort_by(.causes | length)[] as $row ([];
        . as $rows
        | . + [$row + {cause: ($row.causes
            | min_by(. as $cause | $rows | map(select(.cause == $cause)) | length))}]);

def score($faults; $corpus; $truth; $reach):
    def judged: {file, signature, causes: causes($faults; $corpus; $truth)};
    ([.findings[] | judged + {minimised, duplicates: (.forms | map(judged))}] | assign) as $rows
    | {cases: ([.targets[].cases] | add),
       rows: ($rows | map(. as $row | .strangers = [.duplicates[]
            | select(.causes != [] and $row.causes != [] and .causes - $row.causes == .causes)])),
       faults: [$faults[] as $name
        | {$name,
           files: [$rows[] | select(.cause == $name) | .file],
           shown: [$rows[] | (., .duplicates[]) | select(any(.causes[]; . == $name)) | .file],
           struck: [$reach[] | select(.fault == $name) | .case]}
        | .state = if .files != [] then ["one", "two", "more"][[(.files | length), 3] | min - 1]
            elif .shown != [] then "hidden"
            elif .struck != [] then "swallowed"
            else "missed" end]};

# Of a list of scores.
def totals:
    def faults($state): [.[].faults[] | select(.state == $state)] | length;
    def rows(condition): [.[].rows[] | select(condition)] | length;
    "\([.[].faults[]] | length) faults: \(faults("one")) with 1 finding, \(faults("two")) with 2, "
    + "\(faults("more")) with more, \(faults("hidden")) hidden, \(faults("swallowed")) swallowed, "
    + "\(faults("missed")) missed. \(rows(true)) findings: \(rows(.strangers != [])) false merges, "
    + "\(rows(.causes | length > 1)) ambiguous, \(rows(.causes == [])) unexplained, "
    + "\(rows(.cause == own)) the driver's own, \(rows(.minimised | not)) not minimised. "
    + "\(map(.cases) | add) cases.";

def lines($title):
    def named: "\(.file) (\(.causes | join(" or ")))";
    "\($title): \([.] | totals)",
    (.faults[]
        | if .state == "one" then empty
          elif .state == "hidden" then "  hidden: \(.name), in \(.shown | join(" "))"
          elif .state == "swallowed" then "  swallowed: \(.name), which fails \(.struck | length) cases, such as \(.struck[0])"
          elif .state == "missed" then "  missed: \(.name)"
          else "  \(.files | length) findings: \(.name), in \(.files | join(" "))" end),
    (.rows[]
        | (select(.strangers != []) | "  false merge: \(named) has \(.strangers | map(named) | join(", "))"),
          (select(.causes | length > 1) | "  ambiguous: \(named)"),
          (select(.causes == []) | "  unexplained: \(.file), \(.signature)"));
