format: 1
name: rocsolver
title: rocSOLVER
licenses: [BSD-2-Clause]
needs: [rocblas]
limits:
  - &without-trsm
    stacks: [trixie]
    variants: ["off"]
    reason: rocSOLVER links to trsm and trtri, which this release's rocBLAS has only with Tensile
    instead: Use --tensile no-asm, or --rocm 6.4.
  - {<<: *without-trsm, stacks: [], vendor: amd, rocm: "<5.6"}
stacks:
  trixie:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocsolver0, version: 5.5.1, cut: true, unpacked_mb: 1590}]
    headers: [librocsolver-dev]
  sid:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocsolver0, version: 6.4.3, cut: true, unpacked_mb: 1960}]
    headers: [librocsolver-dev]
  experimental:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151,
              gfx1200, gfx1201]
    packages: [{name: librocsolver0, version: 7.2.4, cut: true, unpacked_mb: 710}]
    headers: [librocsolver-dev]
checks:
  - name: rocsolver-test
    summary: rocSOLVER's own tests before a check-in pass; in a long run, its daily ones too.
    runs: upstream
    package: "{package}-tests"
    command: [rocsolver-test, --gtest_color=no, "--gtest_filter={steps}-*known_bug*"]
    steps: "checkin*"
    long_steps: "*"
    deadline: 7200
    judges_numbers: true
    cases: gtest
