# shellcheck shell=bash
# One headless Chromium for all tests of html.sh, since its start costs more than they do. It takes
# commands of the DevTools protocol from a pipe, each ending in a zero byte.

probe=$(realpath "$(dirname "${BASH_SOURCE[0]}")/html_probe.js")

# devtools METHOD PARAMETERS [EVENT]: leaves the answer in `answer`, and waits for the event too.
devtools() {
    local id=$((BASHPID % 10000 * 10000 + ++commands)) awaited=${3:-} message
    printf '{"id":%d,%s"method":"%s","params":%s}\0' "$id" "$session" "$1" "$2" >&"$to_browser"
    answer=
    while [[ -z $answer || -n $awaited ]]; do
        read -r -d '' -t 120 message <&"$from_browser" || fail "Chromium did not answer $1"
        case $message in
        "{\"id\":$id,\"error\""* | "{\"id\":$id,"*'"exceptionDetails":'*) fail "$1 $2: $message" ;;
        "{\"id\":$id,"*) answer=$message ;;
        "{\"method\":\"$awaited\""*) awaited= ;;
        # Errors of the scripts, and whatever the page's policy blocks.
        '{"method":"Runtime.exceptionThrown"'* | '{"method":"Log.entryAdded"'*) fail "$message" ;;
        esac
    done
}

stop_browser() {
    exec {to_browser}>&-
    cat <&"$from_browser" >/dev/null
    wait "$browser" || true
    rm -rf "$browser_folder"
}

start_browser() {
    local flags=()
    [ "$(id -u)" -ne 0 ] || flags=(--no-sandbox)
    browser_folder=$(mktemp -d)
    mkfifo "$browser_folder"/{in,out}
    HOME=$browser_folder chromium "${flags[@]}" --headless --disable-gpu --disable-quic \
        --no-first-run --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$browser_folder/data" --remote-debugging-pipe \
        3<"$browser_folder/in" 4>"$browser_folder/out" >"$browser_folder/log" 2>&1 &
    browser=$!
    exec {to_browser}>"$browser_folder/in" {from_browser}<"$browser_folder/out"
    trap stop_browser EXIT
    session='' commands=0
    devtools Target.createTarget '{"url":"about:blank"}'
    devtools Target.attachToTarget "$(jq -c '.result | .flatten = true' <<<"$answer")"
    session="\"sessionId\":$(jq .result.sessionId <<<"$answer"),"
    local domain
    for domain in Page Runtime Log; do
        devtools "$domain.enable" '{}'
    done
    devtools Emulation.setFocusEmulationEnabled '{"enabled":true}'
    devtools Page.addScriptToEvaluateOnNewDocument "$(jq -cRs '{source: .}' "$probe")"
}

# evaluate SCRIPT: it holds no backslash or double quote, unless they are escaped for JSON.
evaluate() {
    devtools Runtime.evaluate \
        "{\"expression\":\"$1\",\"awaitPromise\":true,\"returnByValue\":true,\"userGesture\":true}"
}

press() {
    local -A codes=([Tab]=9 [Enter]=13 [Escape]=27)
    local key="\"key\":\"$1\",\"windowsVirtualKeyCode\":${codes[$1]}" text=
    [ "$1" != Enter ] || text='\r'
    devtools Input.dispatchKeyEvent "{\"type\":\"keyDown\",$key,\"text\":\"$text\"}"
    devtools Input.dispatchKeyEvent "{\"type\":\"keyUp\",$key}"
}

resize() {
    devtools Emulation.setDeviceMetricsOverride \
        "{\"width\":$1,\"height\":$2,\"deviceScaleFactor\":1,\"mobile\":false}"
}

# visit ADDRESS: as in a new tab.
visit() {
    devtools Page.navigate '{"url":"about:blank"}' Page.loadEventFired
    devtools Page.navigate "{\"url\":\"$1\"}" Page.loadEventFired
}

# take_step STEP: those that are not here are html_probe.js's.
take_step() {
    case $1 in
    key:*) press "${1#key:}" ;;
    phone) resize 400 700 ;;
    reload) devtools Page.reload '{}' Page.loadEventFired ;;
    visit:*) visit "file://$PWD/page.html${1#visit:}" ;;
    download)
        devtools Browser.setDownloadBehavior "{\"behavior\":\"allow\",\"downloadPath\":\"$PWD/downloads\"}"
        evaluate "act('dialog .download')"
        ;;
    *) evaluate "act(\`$1\`)" ;;
    esac
}

# browse CORPUS [STEP]...: leaves in out what the page shows at first and after each step.
browse() {
    spirvet 0 report --corpus "$1" --html page.html
    resize 1280 800
    local step views=
    for step in visit: "${@:2}"; do
        take_step "$step"
        evaluate "look()"
        views+=$answer
    done
    jq -s 'map(.result.result.value)' <<<"$views" >out
}
