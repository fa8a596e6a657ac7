# Debian's ROCm. A stack mixes patch releases, so it goes by its series; `releases` lists what --rocm also accepts.
# Every stack starts from the stable base image and is upgraded, since a newer sid image could not go back to the snapshot.
format: 1
bases:
  - name: debian-trixie
    image: debian:trixie-slim
    suite: trixie
    # A base made from a mirror must be signed by one of these (https://ftp-master.debian.org/keys.html).
    signing_keys:
      - 04B54C3CDCA79751B16BC6B5225629DF75B188BD  # archive key, 13/trixie
      - 41587F7DB8C774BCCF131416762F67A0B2C39DE4  # stable release key, 13/trixie
stacks:
  - name: trixie
    vendor: debian
    rocm: "5.7"
    releases: [5.7.1]
    base: debian-trixie
    suite: trixie
  - name: sid
    vendor: debian
    rocm: "6.4"
    releases: [6.4.3, 6.4.4]
    preferred: true
    base: debian-trixie
    suite: sid
    snapshot: http://snapshot.debian.org/archive/debian/20261030T120000Z
  - name: experimental
    vendor: debian
    rocm: "7.2"
    releases: [7.2.4]
    base: debian-trixie
    suite: sid
    snapshot: http://snapshot.debian.org/archive/debian/20261030T120000Z
    # Only ROCm comes from experimental; the compiler and C library that it also carries stay out.
    overlay:
      suite: experimental
      sources: [aqlprofile, composable-kernel, hipblas, hipblas-common, hipblaslt, hipcub, hipfft, hipify, hiprand,
                hipsolver, hipsparse, hipsparselt, miopen, rccl, rocalution, rocblas, rocdbgapi, rocfft, rocm-core,
                rocm-hipamd, rocm-llvm, rocm-smi-lib, rocprim, rocprofiler-register, rocr-runtime, rocrand, rocsolver,
                rocsparse, rocthrust, roctracer, rocwmma]
