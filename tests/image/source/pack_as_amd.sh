#!/bin/sh
# Repacks Debian 13's real ROCm into /out, with the names, versions, dependencies and layout of AMD's release 5.7.1.
set -eu
prefix=opt/rocm-5.7.1
build=50701-98~22.04
apt-get update --quiet
cd /tmp

# Debian's ROCm packages that are repacked here, and that apt must therefore not bring.
moved='libamdhip64|libamd-comgr|libhiprtc|libhsa-runtime|libhsakmt|librocblas|librocsolver|libhipblas|rocminfo'

# pack NAME VERSION DEPENDS [DEBIAN_PACKAGE]...
pack() {
    name=$1 version=$2.$build depends=$3
    shift 3
    mkdir -p "$name/DEBIAN" "$name/$prefix/lib" "$name/$prefix/share/doc/$name"
    # dpkg drops a package that has no file of its own.
    echo "$version" >"$name/$prefix/share/doc/$name/version"
    for package; do
        apt-get download --quiet "$package"
        dpkg-deb --extract "${package}"_*.deb unpacked
        depends=$depends$(dpkg-deb --field "${package}"_*.deb Depends | tr , '\n' | grep -vE "$moved|^$" | sed 's/^/,/' | tr -d '\n')
        rm "${package}"_*.deb
    done
    [ ! -d unpacked/usr/lib/x86_64-linux-gnu ] || mv unpacked/usr/lib/x86_64-linux-gnu/* "$name/$prefix/lib"
    for place in bin include; do [ ! -d unpacked/usr/$place ] || mv unpacked/usr/$place "$name/$prefix"; done
    printf 'Package: %s\nVersion: %s\nArchitecture: amd64\nMaintainer: tests\nDescription: %s\n' \
        "$name" "$version" "$name" >"$name/DEBIAN/control"
    [ -z "$depends" ] || echo "Depends: $depends" >>"$name/DEBIAN/control"
    dpkg-deb --root-owner-group -Zzstd -z1 --build "$name" "/out/${name}_${version}_amd64.deb"
    rm -rf "$name" unpacked
}

# Debian's hipcc is tied to /usr.
mkdir -p hipcc/$prefix/bin
cat >hipcc/$prefix/bin/hipcc <<HIPCC
#!/bin/sh
exec clang++-17 -x hip --rocm-path=/$prefix --hip-version=5.7.1 --rocm-device-lib-path=/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode "\$@"
HIPCC
chmod 755 hipcc/$prefix/bin/hipcc

pack rocm-core 5.7.1 ''
pack hsakmt-roct-dev 20230704.2.5268 rocm-core libhsakmt1
pack hsa-rocr 1.11.0 'rocm-core, hsakmt-roct-dev' libhsa-runtime64-1
pack comgr 2.5.0 rocm-core libamd-comgr2
pack rocminfo 1.0.0 hsa-rocr rocminfo
pack hip-runtime-amd 5.7.31921 'comgr, hsa-rocr, rocminfo' libamdhip64-5 libhiprtc-builtins5
pack hip-dev 5.7.31921 hip-runtime-amd libamdhip64-dev
pack hipcc 1.0.0 'hip-dev, clang-17, clang-tools-17, lld-17, llvm-17, rocm-device-libs-17'
pack rocm-dev 5.7.1 "hip-dev (= 5.7.31921.$build), hipcc (= 1.0.0.$build), rocm-core (= 5.7.1.$build)"
pack rocblas 3.1.0 'hip-runtime-amd (>= 4.5.0), rocm-core' librocblas0
pack rocblas-dev 3.1.0 "rocblas (>= 3.1.0.50701)" librocblas-dev
pack rocsolver 3.23.0 'rocblas (>= 3.1), rocblas (<< 3.2), rocsparse (>= 2.2), rocm-core' librocsolver0
pack rocsolver-dev 3.23.0 'rocsolver (>= 3.23.0.50701)' librocsolver-dev
pack hipblas 1.1.0 'rocblas (>= 3.1.0), rocsolver (>= 3.23.0), rocm-core' libhipblas0
pack hipblas-dev 1.1.0 'hipblas (>= 1.1.0.50701)' libhipblas-dev
# These are empty: Debian's rocSOLVER does not link the first, and Debian has the second under another name.
pack rocsparse 2.5.4 'hip-runtime-amd (>= 4.5.0), rocm-core'
pack libelf1 1 ''
