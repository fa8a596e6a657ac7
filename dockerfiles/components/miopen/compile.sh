#!/bin/sh
# Stands at the two paths where Debian's MIOpen 6.4 looks for its HIP and OpenCL compilers.
root=@ROOT@
llvm=/usr/lib/llvm-@LLVM@

case "$0 $*" in
/build/*/clang-@LLVM@" "* | /usr/bin/*" --hip-link "*" -DHIP_PACKAGE_VERSION_FLAT="*) ;;
*)
    # Not MIOpen calling, so behave as the command that this one displaces.
    [ -x "$llvm/bin/clang++" ] && exec "$llvm/bin/clang++" "$@"
    echo "$0 is here for MIOpen alone. For a compiler: apt-get install clang-@LLVM@" >&2
    exit 127
    ;;
esac

# MIOpen passes "-isystem /usr/include", which puts the C headers ahead of the C++ ones and so hides math.h.
held=
for argument; do
    shift
    if [ -n "$held" ]; then
        [ "$argument" = /usr/include ] || set -- "$@" -isystem "$argument"
        held=
    elif [ "$argument" = -isystem ]; then
        held=yes
    else
        set -- "$@" "$argument"
    fi
done

# HIP loads a bare code object as it does a bundle of one, and bundling would take two more tools.
exec "$root/bin/clang" --sysroot="$root" --hip-path="$root/usr" -resource-dir="$llvm/lib/clang/@LLVM@" \
    --config-system-dir="$llvm/bin" --no-gpu-bundle-output "$@"
