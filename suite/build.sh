#!/bin/sh
# Compiles the suite against the ROCm of the system that it runs on. It needs a C++ compiler and the
# libraries' headers, and hipcc for checks with kernels of their own; no build tool, which many images lack.
#
#   build.sh OUT [PART]...
#
# A part is "gfxcheck", or a file of checks such as checks/runtime.cpp. The default is all.
# checks/NAME.cpp becomes OUT/checks/NAME.so, and checks/NAME.hip becomes OUT/$GPU_TARGET/NAME.so. Where a header or
# hipcc is missing, NAME.so.unbuilt says so instead. Reads CXX, CXXFLAGS, HIPCC, GPU_TARGET, JOBS and ROCM_PATH.
# shellcheck disable=SC2013,SC2046,SC2086  # flags and files are lists of words
set -eu

self=$(readlink -f "$0")
mkdir -p "${1:?usage: build.sh OUT [PART]...}"
out=$(readlink -f "$1")
case $out in *[[:space:]]*) echo "build.sh: OUT must have no space in its path: $out" >&2; exit 2 ;; esac
shift
cd "$(dirname "$self")"

rocm=${ROCM_PATH:-/opt/rocm}
PATH=$PATH:$rocm/bin:$rocm/llvm/bin
cxx=${CXX:-$(command -v g++ || command -v clang++ || command -v amdclang++ || true)}
hipcc=${HIPCC:-hipcc}
ccache=$(command -v ccache || true)
flags="-O1 -fPIC -pthread -Wall -Wextra -I. ${CXXFLAGS:-}"
[ "$rocm" = /usr ] || [ ! -d "$rocm/include" ] || flags="$flags -isystem $rocm/include"
host_flags="$flags -D__HIP_PLATFORM_AMD__ -D__HIP_PLATFORM_HCC__"

lacks() {
    echo "build.sh: missing: $1" >&2
    exit 3
}

# The words after "// KEY:" in a file.
declared() { sed -n "s|^// $1:||p" "$2"; }

has_header() {
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | $cxx $host_flags -E -x c++ - >/dev/null 2>&1
}

# Prints the first header that a file needs and this system lacks.
missing_header() {
    for need in $(declared needs "$1"); do
        headers=$(awk -v name="$need" '$1 == name { $1 = $2 = $3 = ""; print }' libraries.txt)
        [ -n "$headers" ] || { echo "$1 needs $need, which libraries.txt does not list" >&2; exit 2; }
        for header in $headers; do has_header "$header" && continue 2; done
        echo $headers | cut -d' ' -f1
        return
    done
}

object_of() {
    case $1 in
        *.hip) echo "$out/objects/$GPU_TARGET/$1.o" ;;
        *) echo "$out/objects/$1.o" ;;
    esac
}

objects_of() { for file; do object_of "$file"; done; }

compile() {
    object=$(object_of "$1")
    [ ! -f "$object" ] || [ -n "$(find . \( -name '*.hpp' -o -path "./$1" \) -newer "$object")" ] || return 0
    mkdir -p "$(dirname "$object")"
    echo "compiling $1" >&2
    case $1 in
        *.hip)
            # hipcc had another name for this option before ROCm 4.1.
            option=--offload-arch
            has_header hip/amd_detail/amd_hip_runtime.h || option=--amdgpu-target
            $ccache $hipcc -std=c++17 $flags $(declared flags "$1") "$option=$GPU_TARGET" -c "$1" -o "$object" ;;
        *) $ccache $cxx -std=c++14 $host_flags $(declared flags "$1") -c "$1" -o "$object" ;;
    esac
}

# A file, and the support/*.cpp behind each support header that it includes, directly or not.
sources_of() (
    echo "$1"
    for name in $(cat "$1" "${1%.*}.hpp" 2>/dev/null | sed -n 's|^#include "\(support/.*\)\.hpp".*|\1|p'); do
        [ "$name" = "${1%.*}" ] || sources_of "$name.cpp"
    done
)

sources_of_part() {
    case $1 in
        gfxcheck) ls harness/*.cpp ;;
        *) for file in $(sources_of "$1" | sort -u); do [ ! -f "$file" ] || echo "$file"; done ;;
    esac
}

module_of() {
    case $1 in
        *.hip) echo "$out/${GPU_TARGET:?set GPU_TARGET to compile $1}/$(basename "$1" .hip).so" ;;
        *) echo "$out/checks/$(basename "$1" .cpp).so" ;;
    esac
}

hip_runtime() {
    for file in "$rocm/lib/libamdhip64.so" "$rocm/hip/lib/libamdhip64.so" "$($cxx -print-file-name=libamdhip64.so)"; do
        [ ! -f "$file" ] || { echo "$file"; return; }
    done
    lacks "libamdhip64.so"
}

link() {
    objects=$(objects_of $(sources_of_part "$1"))
    case $1 in
        gfxcheck)
            runtime=$(hip_runtime)
            $cxx -pthread -rdynamic $objects "$runtime" -Wl,-rpath,"$rocm/lib" -Wl,--allow-shlib-undefined -ldl -o "$out/gfxcheck" ;;
        *)
            module=$(module_of "$1")
            for need in $(declared needs "$1"); do
                awk -v name="$need" '$1 == name && $2 != "-" { print $2, $3 }' libraries.txt
            done >"$module.needs"
            $cxx -shared -pthread $objects -o "$module" ;;
    esac
}

if [ "${1:-}" = --compile ]; then
    compile "$2"
    exit
fi

[ -n "$cxx" ] || lacks "a C++ compiler"
has_header hip/hip_runtime_api.h || lacks "hip/hip_runtime_api.h"
[ $# -gt 0 ] || set -- gfxcheck checks/*.cpp ${GPU_TARGET:+checks/*.hip}

parts=
for part; do
    case $part in
        gfxcheck) ;;
        *)
            [ -f "$part" ] || { echo "build.sh: there is no $part" >&2; exit 2; }
            # rocBLAS looks for its kernels beside the last loaded file with "rocblas." in its name.
            case $part in *blas.* | *blaslt.*) echo "build.sh: rename $part: a library would take it for itself" >&2; exit 2 ;; esac
            module=$(module_of "$part")
            mkdir -p "$(dirname "$module")"
            rm -f "$module.unbuilt"
            missing=$(missing_header "$part")
            case $part in *.hip) command -v "$hipcc" >/dev/null || missing=hipcc ;; esac
            [ -z "$missing" ] || { echo "$missing" >"$module.unbuilt"; continue; } ;;
    esac
    parts="$parts $part"
done

for part in $parts; do sources_of_part "$part"; done | sort -u |
    xargs -r -n 1 -P "${JOBS:-$(nproc)}" sh "$self" "$out" --compile
for part in $parts; do link "$part"; done
