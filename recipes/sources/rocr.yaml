format: 1
component: rocr
rules:
  - stacks: [sid]
    version: 6.4.3
    any_target: true
    fetch:
      rocr:
        archive: pool/main/r/rocr-runtime/rocr-runtime_6.4.3+dfsg.orig.tar.xz
        sha256: 1a19936c406071cd3e8868ef5263415568327137c96bcbb9452af331a9dfe46f
        git: https://github.com/ROCm/ROCR-Runtime
    patches: [rocr-6.4-llvm-21.patch]
    # As HIP's, so that the two share a layer.
    build_packages: [libamd-comgr-dev, libclang-21-dev, libdrm-dev, libelf-dev, libhsa-runtime-dev, libnuma-dev, llvm-21-dev,
                     mesa-common-dev, pkgconf, xxd, zlib1g-dev]
    # Its headers count on others to include <cstdint>, which those of newer GCCs do not.
    environment: {CXX: g++, CXXFLAGS: -include cstdint, CMAKE_PREFIX_PATH: /usr/lib/llvm-21}
    options: {CMAKE_SKIP_RPATH: "ON"}
    keep: ["**/libhsa-runtime64.so.*"]
    expects: ["**/libhsa-runtime64.so.1*"]
    lacks: ["Debian's own patches"]
    job_mb: 1000
    estimate: {cpu_minutes: 3, disk_mb: 300, basis: "a guess from its size"}
