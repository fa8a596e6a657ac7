#!/bin/sh
# Makes MIOpen's kernel database for a target without a GPU: runs `convolve` on the stand-in runtime and collects what
# MIOpen compiles. Kernels alone are kept. The find-db of these runs holds made-up timings and is thrown away.
#
#   make-kdb.sh TOOLS ROWS OUT TARGET UNITS...
#
# TOOLS holds convolve and the stand-in. UNITS are the multiprocessor counts that HIP reports for the target's cards.
set -eu

tools=$1 rows=$2 out=$3 target=$4
shift 4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# MIOpen falls back to this name whatever the card's count of units, so one file serves them all.
kdb=$out/$target.kdb
mkdir -p "$out"

fail() {
    echo "error: $*" >&2
    exit 1
}

kernels_in() {
    if [ -f "$1" ]; then sqlite3 "$1" 'SELECT count(*) FROM kern_db'; else echo 0; fi
}

# What is in the database so far is not compiled again. Sets `cache` and `compiled`.
run() {
    rm -rf "$scratch/user"
    # A target named without xnack or sramecc yields code that loads in every mode.
    GFXFORGE_GPU_TARGET=$target GFXFORGE_GPU_CUS=$1 MIOPEN_FIND_MODE=$2 MIOPEN_SYSTEM_DB_PATH=$out \
        MIOPEN_USER_DB_PATH=$scratch/user MIOPEN_CUSTOM_CACHE_DIR=$scratch/user AMD_COMGR_CACHE=0 \
        LD_PRELOAD=$tools/libgfxforge-standin.so "$tools/convolve" <"$rows" >/dev/null 2>"$scratch/log" ||
        echo "error: convolve stopped with status $?" >>"$scratch/log"
    # MIOpen only logs a solver that fails while it is timed, and carries on without it.
    if grep -qE 'Error|error:|gfxforge stand-in:' "$scratch/log"; then
        cat "$scratch/log" >&2
        fail "MIOpen could not run every solver as $target with $1 units"
    fi
    cache=$(find "$scratch/user" -name '*.ukdb')
    compiled=$(kernels_in "$cache")
    echo "$target, $1 units, $2 search: compiled $compiled kernels"
}

# Sorted, and without the write-ahead log of the user cache, which a reader would need write access for.
collect() {
    [ "$compiled" -gt 0 ] || return 0
    columns=kernel_name,kernel_args,kernel_blob,kernel_hash,uncompressed_size
    [ -f "$kdb" ] || sqlite3 "$cache" .schema | sqlite3 "$kdb"
    sqlite3 "$kdb" "ATTACH '$cache' AS user; INSERT INTO kern_db ($columns) SELECT $columns FROM user.kern_db ORDER BY 1, 2"
}

# The full search tries every solver that applies. MIOpen's default tries fewer, which it may set up differently.
for units; do
    for search in NORMAL DYNAMIC_HYBRID; do
        run "$units" "$search"
        collect
    done
done

run "$1" NORMAL
[ "$compiled" -eq 0 ] || fail "MIOpen does not take its kernels from $kdb"
[ "$(ls "$out")" = "$target.kdb" ] || fail "$out holds more than the kernels:" "$(ls "$out")"

# The name that MIOpen looks for when a card runs with xnack on.
case $target in gfx9* | gfx101?) ln -s "$target.kdb" "$out/${target}_xnack.kdb" ;; esac
echo "$kdb holds $(kernels_in "$kdb") kernels"
