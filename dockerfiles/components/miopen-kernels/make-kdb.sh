#!/bin/sh
# Makes MIOpen's kernel database for a target without a GPU: runs `convolve` on the virtual GPU and collects what
# MIOpen compiles. Kernels alone are kept. The find-db of these runs holds made-up timings and is thrown away.
#
#   make-kdb.sh TARGET CARD...
#
# Each CARD is a directory of a virtual card's files, named by its count of multiprocessors. MIOpen sets up some kernels
# by that count.
here=${0%/*}
# shellcheck source=../../scripts/common.sh
. "$here/../../scripts/common.sh"

target=$1
shift
tools=/gfxforge/precompile
gpu=/gfxforge/gpu/libgfxforge-gpu.so
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# MIOpen falls back to this name whatever the card's count of units, so one file serves them all.
kdb=$MIOPEN_SYSTEM_DB_PATH/$target.kdb
columns=kernel_name,kernel_args,kernel_blob,kernel_hash,uncompressed_size

# MIOpen compiles one convolution's few kernels at a time, so several processes share the list. Each takes about 1 GB.
jobs=$(awk -v cores="$(nproc)" '$1 == "MemAvailable:" { n = int($2 / 1e6); print (n > cores ? cores : n < 1 ? 1 : n) }' /proc/meminfo)
mkdir -p "$MIOPEN_SYSTEM_DB_PATH" "$scratch/shares"
split --elide-empty-files --number="r/$jobs" "$here/rows.txt" "$scratch/shares/"

kernels_in() {
    if [ -f "$1" ]; then sqlite3 "$1" 'SELECT count(*) FROM kern_db'; else echo 0; fi
}

convolve() {
    rows=$1 card=$2 search=$3 preload=$4
    own=$scratch/run/${rows##*/}
    GFXFORGE_GPU_FILES=$card GFXFORGE_EMULATOR=0 \
        MIOPEN_FIND_MODE=$search MIOPEN_USER_DB_PATH=$own MIOPEN_CUSTOM_CACHE_DIR=$own \
        MIOPEN_COMPILE_PARALLEL_LEVEL=1 AMD_COMGR_CACHE=0 \
        LD_PRELOAD=$preload "$tools/convolve" <"$rows" 2>"$own.log" ||
        echo "error: convolve stopped with status $?" >>"$own.log"
}

# MIOpen only logs a solver that fails while it is timed, and carries on without it.
check_log() {
    fault='Error|error:|gfxforge virtual GPU:'
    grep -qE "$fault" "$1" || return 0
    line=$(awk -v fault="$fault" '$0 ~ fault { exit } sub(/^convolving: /, "") { line = $0 } END { print line }' "$1")
    grep -E -m8 "$fault" "$1" | cut -c1-400 >&2
    fail "MIOpen cannot run every solver as $target with $2 units${line:+ for: $line}"
}

# What is in the database so far is not compiled again. Sets `compiled`.
run() {
    rm -rf "$scratch/run"
    mkdir "$scratch/run"
    for share in "$scratch"/shares/*; do convolve "$share" "$@" & done
    wait
    for log in "$scratch"/run/*.log; do check_log "$log" "${1##*/}"; done
    compiled=0
    for cache in "$scratch"/run/*/*.ukdb; do
        count=$(kernels_in "$cache")
        [ "$count" -eq 0 ] || copy_kernels "$cache" "$kdb"
        compiled=$((compiled + count))
    done
    echo "$target with ${1##*/} units, $2 search: compiled $compiled kernels"
}

# Sorted, and without the write-ahead log of a user's cache, which a reader would need write access for.
copy_kernels() {
    [ -f "$2" ] || sqlite3 "$1" .schema | sqlite3 "$2"
    sqlite3 "$2" "ATTACH '$1' AS other; INSERT OR IGNORE INTO kern_db ($columns) SELECT $columns FROM other.kern_db ORDER BY 1, 2"
}

# The full search tries every solver that applies. MIOpen's default tries fewer, which it may set up differently.
for card; do
    run "$card" NORMAL "$tools/any-mode.so $gpu"
    run "$card" DYNAMIC_HYBRID "$tools/any-mode.so $gpu"
done
[ -f "$kdb" ] || fail "MIOpen compiled no kernel for these convolutions, so there is nothing to precompile"
# As a user runs it, with the modes in the card's name.
run "$1" NORMAL $gpu
[ "$compiled" -eq 0 ] || fail "MIOpen does not take its kernels from $kdb"

mkdir -p "/out$MIOPEN_SYSTEM_DB_PATH" /out/usr/share/gfxforge
copy_kernels "$kdb" "/out$kdb"
# The name that MIOpen looks for when a card runs with xnack on.
case $target in gfx9* | gfx101?) ln -s "$target.kdb" "/out${kdb%.kdb}_xnack.kdb" ;; esac
cp "$here/convolutions.txt" /out/usr/share/gfxforge/convolutions.txt
echo "$kdb holds $(kernels_in "/out$kdb") kernels in $(du -h "/out$kdb" | cut -f1)"
