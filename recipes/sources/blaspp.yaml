# Debian's package is static and has no GPU back end. BLAS++ has no device code of its own: it calls rocBLAS.
format: 1
component: blaspp
rules:
  - version: 2024.10.26
    fetch: {blaspp: {git: https://github.com/icl-utk-edu/blaspp, ref: v2024.10.26}}
    build_packages: [git, libopenblas-dev]
    environment: {CXX: g++}
    options: {gpu_backend: hip, build_tests: "OFF", color: "OFF"}
    expects: ["**/libblaspp.so*"]
    job_mb: 500
    estimate: {cpu_minutes: 3, disk_mb: 100, basis: "a guess from its size"}
    limits:
      - {rocm: "<5.2", reason: "BLAS++ needs the header layout of ROCm 5.2 or newer"}
  # The release in Debian 13, whose files stay in the archive when sid moves on.
  - vendor: debian
    fetch:
      blaspp:
        archive: pool/main/b/blaspp/blaspp_2024.10.26.orig.tar.gz
        sha256: 00668457cee1a91de997b142b31191f09e7c3e0a9966de67b2ad4ae708ef9161
