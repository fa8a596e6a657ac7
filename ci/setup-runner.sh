#!/bin/bash
# Registers this machine as a GitHub Actions runner, with a label for each AMD GPU target in it. See ci/README.md.
set -euo pipefail

refuse() {
    printf 'error: %s\n  %s\n' "$2" "$3" >&2
    exit "$1"
}

usage="Usage: $0 RUNNER_DIRECTORY URL (--private-repository | --group NAME)"
[ $# -ge 2 ] || refuse 2 "An argument is missing." "$usage"
runner=$1 url=$2
case "$#:${3:-}" in
3:--private-repository) scope=() ;;
4:--group)
    [[ -n $4 && ${4,,} != default ]] ||
        refuse 2 "The default group is not limited to named workflows." "Make a group that is; see ci/README.md."
    scope=(--runnergroup "$4")
    ;;
*)
    refuse 2 "A job here can use Docker, and so is root on this machine. A fork can edit a workflow's conditions." \
        "Give --private-repository, or --group with a runner group that is limited to named workflows."
    ;;
esac
[ -x "$runner/config.sh" ] ||
    refuse 2 "There is no config.sh in $runner." "Unpack GitHub's runner there: Settings > Actions > Runners > New."

# doctor's exit code is 0 only if nothing stops the cards from working.
inv=$(dirname "$0")/../inv
report=$("$inv" doctor --json) || refuse 3 "This machine is not ready." "$inv doctor says why."
labels=$(python3 -c '
import json, sys
gpus = json.load(sys.stdin)["gpus"]
cards = [gpu for gpu in gpus if not gpu["integrated"]] or gpus
print(",".join(sorted({gpu["arch"] for gpu in cards})))' <<<"$report")
[ -n "$labels" ] || refuse 3 "This machine has no AMD GPU." "$inv doctor says more."

echo "Every job on this runner is root on this machine, through Docker. Keep nothing else on it."
# config.sh asks for the registration token, which so stays out of the shell's history.
(cd "$runner" && ./config.sh --url "$url" --labels "$labels" "${scope[@]}")
echo "Next: in $runner, sudo ./svc.sh install && sudo ./svc.sh start"
echo "Then add $labels to the repository's variable GPU_RUNNERS."
