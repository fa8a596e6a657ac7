#!/bin/sh
# Gives options to every compile of device code by one release of Debian's clang, through its configuration files.
#
#   configure-clang.sh LLVM PROCESSORS FEATURES LLVM_OPTIONS
# shellcheck source=common.sh
. "${0%/*}/common.sh"

llvm=/usr/lib/llvm-$1 processors=$2 features=$3 llvm_options=$4
[ -d "$llvm" ] || fail "this stack has no LLVM $1 to configure. Narrow the scope of the known issue with --recipes"

# For HIP. -Xarch keeps the options from the host and from other processors, and of the ways past the driver it takes only -Wp.
for_hip() {
    for processor in $processors; do
        for feature in $features; do echo "-Xarch_$processor -Wp,-target-feature,$feature"; done
        for option in $llvm_options; do echo "-Xarch_$processor -mllvm=$option"; done
    done
}

# comgr, which compiles for hiprtc and OpenCL, holds a clang of its own that looks in /usr/llvm.
for directory in "$llvm/bin" /usr/llvm/bin; do
    mkdir -p "$directory"
    for_hip | tee -a "$directory/clang.cfg" >>"$directory/clang++.cfg"
    for feature in $features; do echo "-Xclang -target-feature -Xclang $feature"; done >>"$directory/amdgcn-amd-amdhsa.cfg"
done

# ccache knows nothing of these files, and would reuse what was compiled without them.
echo "extra_files_to_hash = $llvm/bin/clang.cfg" >/etc/ccache.conf
