format: 1
name: rocsparse
title: rocSPARSE
licenses: [MIT]
needs: [hip]
stacks:
  trixie:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocsparse0, version: 5.7.1, cut: true, unpacked_mb: 1250}]
    headers: [librocsparse-dev]
  sid:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocsparse1, version: 6.4.3, cut: true, unpacked_mb: 1670}]
    headers: [librocsparse-dev]
  experimental:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151,
              gfx1200, gfx1201]
    packages: [{name: librocsparse1, version: 7.2.4, cut: true, unpacked_mb: 410}]
    headers: [librocsparse-dev]
checks:
  - name: rocsparse-test
    summary: rocSPARSE's own quick tests pass; in a long run, those that it runs before a check-in too.
    runs: upstream
    package: "{package}-tests"
    command: [rocsparse-test, --gtest_color=no, "--gtest_filter={steps}-*known_bug*"]
    steps: "*quick*"
    long_steps: "*quick*:*pre_checkin*"
    deadline: 7200
    judges_numbers: true
    cases: gtest
