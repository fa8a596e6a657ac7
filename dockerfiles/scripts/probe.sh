#!/bin/sh
# Compiles a kernel with a library of headers, which shows nothing about a target until it is used.
#
#   probe.sh NAME TARGET
# shellcheck source=common.sh
. "${0%/*}/common.sh"

mkdir -p /out/usr/share/gfxforge/probes
hipcc -std=c++20 -O2 --genco --offload-arch="$2" "/gfxforge/components/$1/probe.hip" \
    -o "/out/usr/share/gfxforge/probes/$1.hsaco" || fail "a kernel that uses $1 does not compile for $2"
