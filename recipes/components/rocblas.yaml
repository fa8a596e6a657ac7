format: 1
name: rocblas
title: rocBLAS
licenses: [MIT]
default: true
needs: [hip]
tensile: true
stacks:
  trixie:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocblas0, version: 5.5.1, cut: true, unpacked_mb: 2310}]
    headers: [librocblas-dev]
  sid:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocblas4, version: 6.4.4, cut: true, unpacked_mb: 4120}]
    headers: [librocblas-dev]
  experimental:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151,
              gfx1200, gfx1201]
    packages: [{name: librocblas5, version: 7.2.4, cut: true, unpacked_mb: 930}]
    headers: [librocblas-dev]
checks:
  - name: rocblas-test
    summary: rocBLAS's own quick tests pass; in a long run, those that it runs before a check-in too.
    runs: upstream
    package: "{package}-tests"
    command: [rocblas-test, --gtest_color=no, "--gtest_filter={steps}-*known_bug*"]
    steps: "*quick*"
    long_steps: "*quick*:*pre_checkin*"
    deadline: 7200
    judges_numbers: true
    cases: gtest
  # Here, as it needs only rocBLAS, and Debian's rocWMMA is no component.
  - name: rocwmma-test
    summary: rocWMMA's own validation of its plain matrix product passes.
    runs: on-request
    package: librocwmma-tests-validate
    command: [gemm_PGR0_LB0_MP0_SB_NC-validate, --gtest_color=no, "--gtest_filter={steps}"]
    deadline: 7200
    judges_numbers: true
    # gtest counts the cases that rocWMMA skips as passed, so that count is not taken.
    expect: ', PASSED$'
    counts:
      failed: '^\[ +FAILED +\] (\d+) tests?\b'
