# For bench-report: prints the files of a corpus, each behind a line "@PATH".
def shards: 1000;
def own: 10;
def week: 7 * 86400;

(now | floor) as $now
| def driver($shard): ($shard % $drivers) as $d
    | {target: "gpu\($d)", route: "il", driver_id: "0123456789ab\($d)",
       driver: "Made-up OpenCL 25.\($d).0, Made-up Graphics 9000"};

# Four features.
def needs($n): ($features | length / 4 | floor) as $part
    | [$n, $n / $part, $n / $part / $part, $n / $part / $part / $part]
    | [to_entries[] | $features[.key * $part + (.value | floor) % $part]] | join(" ");

def file($n): "findings/made-up-\(10000000 + $n).spvasm";
def finding($n): ($n / own | floor) as $shard | driver($shard) + {
    file: file($n), needs: needs($n), pattern: "made-up site \($n)",
    first_seen: ($now - 2 * week + (2 * week * pow($n / shards / own; 2) | floor))
} + if $n % 2 == 0 then {outcome: "mismatch", signature: "wrong member of a struct parameter"}
    else {outcome: "crash", signature: "crash in clBuildProgram: SIGABRT: assertion \($n) failed"} end;

def stored: {kind: "stored", file, target, route, rank: (1000 * .first_seen), round: 0, outcome,
    signature, pattern, needs};
def hits: {kind: "hits", file, target, route, driver, driver_id, hits: 3,
    first_seen: (.first_seen | todate), last_seen: ($now | todate)};
def queued: .file |= sub("findings"; "queue");
def retired: . as {$file} | queued | {kind: "retired", file, target, route, round: 0, heir: $file};

[range(shards * own) | finding(.)] as $findings
| ($findings | group_by(.target) | map({key: .[0].target, value: .}) | from_entries) as $by_target
| ($findings[] | "@\(.file)", ($case | split("\n") | .[0:2][]),
    "; target: \(.target)\n; driver: \(.driver)\n; driver-id: \(.driver_id)\n; route: il",
    "; outcome: \(.outcome)\n; class: violation\n; signature: \(.signature)\n; symptom: 1",
    "; pattern: \(.pattern)\n; needs: \(.needs)\n; elsewhere: gpu0: pass",
    (range(8) | "; log: frame \(.) of a made-up stack, about as long as a real one, in libdriver.so"),
    ($case | split("\n") | .[2:] | join("\n"))),
  (range(shards) as $shard | driver($shard) as $driver | $by_target[$driver.target] as $known
    | (($shard / $drivers | floor) * own) as $first
    | "@runs/\($shard).json",
      {format: 2, run: "\($shard)", revision: 1,
       targets: [$driver + {name: $driver.target, host: "node\($shard / 8 | floor)", cases: 900000,
           failures: 4000, flaky: 5, skipped: 0, elapsed: (2 * week), ended: ($shard % 97 > 0),
           started: ($now - 2 * week | todate), updated: ($now - 600 | todate),
           shard: {index: $shard, count: shards, base_seed: "0", next_seed: "900000000"},
           features: ($features | to_entries | map({key: .value, value: (.key * 9000)}) | from_entries)}],
       observations: [($known[$first + range(own)] | (queued | stored, hits), stored, retired),
           (range([$mentions, ($known | length)] | min) | $known[($first + .) % ($known | length)] | hits)],
       flaky: [range(5) | $driver + {signature: "hang \($shard * 5 + .) in clFinish", hits: 1}]})
