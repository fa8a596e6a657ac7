#!/bin/sh
# Runs one compile through ccache, so that a file with no device code is compiled once for all targets.
#
#   launch.sh COMPILER ARGUMENT...
#
# A HIP compiler makes two passes over every file, and its command names the target. The host's pass is the same for
# every target, and it is the whole result unless the file has a kernel or a device variable.
set -eu
CCACHE_STATSLOG=$(mktemp)
export CCACHE_STATSLOG

finish() {
    if grep -q '_cache_hit' "$CCACHE_STATSLOG" && ! grep -qx cache_miss "$CCACHE_STATSLOG"; then
        echo reused
    else
        echo compiled
    fi >>"$LAUNCH_LOG"
    rm -f "$CCACHE_STATSLOG" "$CCACHE_STATSLOG.said"
    exit "$1"
}

is_hip='' may_be_host_only=1 lists_headers='' source='' object='' before=''
case ${1##*/} in hipcc*) is_hip=1 ;; esac
# A recipe's word that nearly every file has kernels, though its text shows none.
[ -z "${KERNELS_IN_HEADERS:-}" ] || may_be_host_only=
for word; do
    case $word in
    --offload-arch=* | --amdgpu-target=* | --cuda-gpu-arch=*) is_hip=1 ;;
    --genco | --*-device-only | -fgpu-rdc | -Xarch_gfx* | *.cu | *.hip) may_be_host_only= ;;
    -MD | -MMD) lists_headers=1 ;;
    -*) ;;
    *.cpp | *.cc | *.cxx) source=$word ;;
    esac
    [ "$before" != -o ] || object=$word
    before=$word
done

# Fails if the object refers to device code, in the way of clang's older offload driver or of its newer one.
host_pass() {
    for word; do
        shift
        case $word in
        --offload-arch=* | --amdgpu-target=* | --cuda-gpu-arch=*) ;;
        *) set -- "$@" "$word" ;;
        esac
    done
    HCC_AMDGPU_TARGET=gfx900 ccache "$@" --cuda-host-only >"$CCACHE_STATSLOG.said" 2>&1 &&
        ! grep -qE '__hip_fatbin|__device_stub__|offload(ing)?_entries' "$object"
}

if [ -n "$is_hip" ]; then
    # The words only spare a pass that would be wasted. The object decides.
    if [ -n "$may_be_host_only" ] && [ -f "$source" ] && [ -n "$object" ] &&
        ! grep -qE '__global__|<<<|hipLaunchKernel' "$source" && host_pass "$@"; then
        cat "$CCACHE_STATSLOG.said" >&2
        finish 0
    fi
    # hipcc also takes the target from the environment, where ccache does not look.
    CCACHE_COMPILERCHECK="$CCACHE_COMPILERCHECK $HCC_AMDGPU_TARGET"
    [ -n "$lists_headers" ] || [ -z "$object" ] || set -- "$@" -MD -MF "$object.d"
fi
ccache "$@" || finish $?
finish 0
