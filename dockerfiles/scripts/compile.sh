#!/bin/sh
# Configures, compiles and installs one CMake project into /gfxforge/tree, and measures what that took.
#
#   compile.sh DIRECTORY BUNDLED_DIRECTORIES TARGET MEGABYTES_PER_JOB BUILD_TARGETS [-DNAME=VALUE]...
#
# It runs under offline.py. /gfxforge/work and /gfxforge/ccache outlive it, and it goes on from what they hold.
# In an option, @JOBS@ stands for the number of jobs, which $MOST_JOBS may limit.
# shellcheck source=common.sh
. "${0%/*}/common.sh"
# shellcheck source=build-tree.sh
. "${0%/*}/build-tree.sh"

directory=$1 bundled=$2 target=$3 job_mb=$4 build_targets=$5
shift 5
log=$work/compile.log
[ -f "$directory/CMakeLists.txt" ] || fail "the source has no ${directory#/gfxforge/source/}/CMakeLists.txt"

# The smallest of the numbers given. A limit that is not set reads "max", or is missing.
least() { printf '%s\n' "$@" | grep -E '^[0-9]+$' | sort -n | head -n1; }
limit() { cat "/sys/fs/cgroup/$1" 2>/dev/null || true; }

quota=$(echo "$(limit cpu.max) $(limit cpu/cpu.cfs_quota_us) $(limit cpu/cpu.cfs_period_us)" |
    awk '$1 + 0 > 0 { print int(($1 + $2 - 1) / $2) }')
cores=$(least "$(nproc)" "$quota")
available=$(($(awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo) * 1024))
memory_mb=$(($(least $available "$(limit memory.max)" "$(limit memory/memory.limit_in_bytes)") / 1000000))
jobs=$(least "$cores" $((memory_mb / job_mb)) "${MOST_JOBS:-}")
[ "$jobs" -gt 0 ] || jobs=1
echo "compiling for $target with $jobs jobs: $cores cores, $memory_mb MB free, $job_mb MB a job"
for option; do
    shift
    set -- "$@" "$(printf '%s\n' "$option" | sed "s/@JOBS@/$jobs/g")"
done

PATH=/gfxforge/tools/bin:$PATH
# Without a target, hipcc asks the machine's GPU, or falls back to one of its own choosing.
export HCC_AMDGPU_TARGET="$target"
launcher=${0%/*}/launch.sh
export CMAKE_C_COMPILER_LAUNCHER="$launcher" CMAKE_CXX_COMPILER_LAUNCHER="$launcher" CMAKE_HIP_COMPILER_LAUNCHER="$launcher"
export Tensile_CXX_COMPILER_LAUNCHER="$launcher" Tensile_ASM_COMPILER_LAUNCHER=ccache
# Generators must write the same text each time, or ccache would not know it.
export PYTHONHASHSEED=0 PYTHONPYCACHEPREFIX=/tmp/bytecode
# Depend mode, since a HIP file's preprocessed text can be a compressed bundle, in which ccache would see no headers.
export CCACHE_DIR=/gfxforge/ccache CCACHE_TEMPDIR=/tmp/ccache CCACHE_MAXSIZE=10G CCACHE_DEPEND=1
export CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime,locale,time_macros
# hipcc is a wrapper that stays the same when the compiler or the device libraries behind it change.
toolchain=$(dpkg-query --show 'clang*' 'g++*' '*hipcc*' '*llvm*' 'rocm-device-libs*' 2>/dev/null | awk 'NF > 1' | sha256sum)
export CCACHE_COMPILERCHECK="string:${toolchain%% *}" LAUNCH_LOG=/tmp/launched

# Shows only the lines that match: a flood of warnings would make BuildKit cut its log off before the error.
measured() {
    shown=$1
    shift
    rm -f /tmp/failed
    { nice -n 19 /usr/bin/time --append --output=/tmp/usage --format='%e %U %S %M' "$@" 2>&1 || touch /tmp/failed; } |
        tee "$log" | grep --line-buffered --text -E "$shown" || true
    stop_if_it_downloads
    [ ! -e /tmp/failed ]
}

# Also if the build went on without the file: it would then make something else than its authors meant.
stop_if_it_downloads() {
    wanted=$(head -n1 "$WANTED_LOG")
    [ -n "$wanted" ] || return 0
    # Of an https address, only the tool's own messages have more than the host.
    wanted=$(grep --text -oE "$wanted/[^]'\"<>) ]+" "$log" | head -n1 | grep . || echo "$wanted")
    start_anew
    fail "the build tried to download $wanted, and a compile has no network." \
        "Have the recipe bring it, under fetch or build_packages."
}

stop_if_killed() {
    ! grep -qE '\bKilled\b|SIGKILL|[Oo]ut of memory|std::bad_alloc$|^MemoryError|terminated by signal 9' "$log" ||
        lack "A compiler was killed, most likely for lack of memory ($jobs jobs in $memory_mb MB)." \
            "Give Docker more memory, or build with fewer --jobs; what was compiled is kept."
}

# Before ROCm 5.1, Tensile has no setting for its jobs, and starts one for each core that it may run on.
pinned=
[ "$jobs" -ge "$(nproc)" ] || case " $* " in *" -DTensile_CPU_THREADS="*) ;; *" -DTensile_"*)
    pinned="taskset --cpu-list $(awk -v jobs="$jobs" '$1 == "Cpus_allowed_list:" {
        ranges = split($2, range, ",")
        for (i = 1; i <= ranges; i++) {
            ends = split(range[i], end, "-")
            for (core = end[1] + 0; core <= end[ends] + 0 && n < jobs; core++) printf "%s%d", n++ ? "," : "", core
        }
    }' /proc/self/status)"
    ;;
esac

open_build_tree "$directory" "$bundled"
touch /tmp/started
# Tensile reads all its logic here, and old releases compile their kernels too, so this is not repeated for nothing.
if [ ! -e "$build/configured" ]; then
    # shellcheck disable=SC2086  # a list of words
    if ! measured . $pinned cmake -S "$directory" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release "$@"; then
        stop_if_killed
        start_anew
        fail "CMake cannot configure it: $(grep -A2 -m1 '^CMake Error' "$log" | tr -s ' \n' ' ')"
    fi
    # CMAKE_INSTALL_LIBDIR is given to every project, whether or not it has libraries.
    unused=$(awk '/variables were not used/ { on = 1; next }
        on && /^    / { if ($1 != "CMAKE_INSTALL_LIBDIR") printf " %s", $1; next } NF { on = 0 }' "$log")
    if [ -n "$unused" ]; then
        start_anew
        fail "this version has no such CMake option, so passing it would change nothing:$unused"
    fi
    # What it wrote into the source will be gone next time.
    [ -n "$(find /gfxforge/source -type f -newer /tmp/started -print -quit)" ] || touch "$build/configured"
fi

# Configuring compiles too.
: >$LAUNCH_LOG
# shellcheck disable=SC2086  # a list of words
if ! measured '^\[[0-9]+/[0-9]+\]' $pinned cmake --build "$build" --parallel "$jobs" ${build_targets:+--target $build_targets}; then
    stop_if_killed
    sed -n '/^FAILED: /,$p' "$log" | cut -c1-400 >/tmp/failure
    grep -B2 -A8 -m5 -E 'error[: ]|Error|undefined ' /tmp/failure || tail -n40 "$log"
    # Configuring may have printed errors that it got over.
    fail "$(grep -m1 -E 'error: |Error: |undefined (reference|symbol)' /tmp/failure || head -n1 /tmp/failure | grep . || tail -n1 "$log")"
fi
close_build_tree
export DESTDIR=/gfxforge/tree
log=/tmp/install.log
measured 'Error|cannot' cmake --install "$build" || fail "it compiled, but does not install: $(tail -n3 $log | tr -s ' \n' ' ')"

mkdir -p /gfxforge/tree /out
awk -v jobs="$jobs" -v disk="$(du -smc /gfxforge/source "$build" /gfxforge/tree | awk 'END { print $1 }')" \
    -v objects="$(ninja -C "$build" -t deps | grep -c '\.o: #deps')" -v launched="$(wc -l <$LAUNCH_LOG)" \
    -v compiled="$(grep -c compiled $LAUNCH_LOG)" '
    NF == 4 && $1 + 0 == $1 { wall += $1; cpu += $2 + $3; if ($4 > peak) peak = $4 }
    END {
        printf "{\"jobs\": %d, \"seconds\": %d, \"cpu_seconds\": %d, \"job_mb\": %d, ", jobs, wall, cpu, peak / 1000
        printf "\"disk_mb\": %d, \"compiled\": %d, ", disk, compiled
        printf "\"reused\": %d}\n", (objects > launched ? objects : launched) - compiled
    }' /tmp/usage | tee /out/usage.json
