# It compiles its kernels at run time. The few that it ships are cut.
format: 1
name: rocfft
title: rocFFT
needs: [hip]
stacks:
  trixie:
    targets: &targets [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocfft0, version: 6.1.2, cut: true, unpacked_mb: 20}]
    headers: [librocfft-dev]
  sid:
    targets: *targets
    packages: [{name: librocfft0, version: 6.4.3, cut: true, unpacked_mb: 20}]
    headers: [librocfft-dev]
  experimental:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151,
              gfx1200, gfx1201]
    packages: [{name: librocfft0, version: 7.2.4, cut: true, unpacked_mb: 20}]
    headers: [librocfft-dev]
checks:
  - name: rocfft-test
    summary: rocFFT's own tests pass.
    runs: upstream
    package: "{package}-tests"
    command: [rocfft-test, --gtest_color=no, "--gtest_filter={steps}"]
    deadline: 7200
    judges_numbers: true
    cases: gtest
