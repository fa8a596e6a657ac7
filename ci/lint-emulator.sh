#!/bin/sh
# Checks emulator/ and virtual-gpu/ with clang-format and clang-tidy, which takes its flags from CMake. Reads JOBS.
# shellcheck disable=SC2046  # files are lists of words
set -eu

self=$(readlink -f "$0")
cd "$(dirname "$self")/.."

# Most of clang-tidy's time goes to the standard headers, so each unit is a few files checked as one.
if [ "${1:-}" = --tidy ]; then
    builds=$2 vectors=$3 target=$4
    shift 4
    unit=$(mktemp -d -p "$builds")
    for file; do printf '#include "%s"\n' "$PWD/$file"; done >"$unit/unit.cpp"
    # The command for one of the target's files serves for the unit.
    jq --exit-status --arg objects "CMakeFiles/$target.dir/" --arg unit "$unit/unit.cpp" \
        'first(.[] | select(.command | contains($objects))) | [.file = $unit | .command |= sub(" -o .*"; " -c " + ($unit | @sh))]' \
        "$builds/$vectors/compile_commands.json" >"$unit/compile_commands.json"
    # The emulator joins conditions with & and | on purpose, to keep its loops free of branches.
    exec clang-tidy-19 --quiet --config-file=.clang-tidy --header-filter='/(emulator|virtual-gpu)/(src|include)/' \
        --extra-arg=-Wno-bitwise-instead-of-logical --extra-arg=-fno-caret-diagnostics -p "$unit" "$unit/unit.cpp"
fi

builds=$(mktemp -d)
trap 'rm -rf "$builds"' EXIT
for vectors in avx512 avx2 plain; do
    cmake -S virtual-gpu -B "$builds/$vectors" -DGFXEMU_VECTORS=$vectors -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
done

status=0
clang-format-19 --dry-run --Werror $(find emulator/include emulator/src virtual-gpu/src -name '*.[ch]' -o -name '*.[ch]pp') || status=1
{
    for part in virtual-gpu/src/*/; do echo avx512 gfxforge-gpu $(find "$part" -name '*.cpp' | sort); done
    for part in emulator/src/*/; do echo avx512 emulator $(find "$part" -name '*.cpp' | sort); done
    echo avx512 emulator emulator/src/*.cpp
    # The files that have other code for narrower vectors.
    for vectors in avx2 plain; do echo $vectors emulator $(grep -rl --include='*.cpp' __AVX emulator/src); done
} | xargs -L 1 -P "${JOBS:-$(nproc)}" sh "$self" --tidy "$builds" || status=1
exit $status
