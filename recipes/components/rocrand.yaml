format: 1
name: rocrand
title: rocRAND
licenses: [MIT]
needs: [hip]
stacks:
  trixie:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocrand1, version: 5.7.1, cut: true, unpacked_mb: 55}]
    headers: [librocrand-dev]
  sid:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages: [{name: librocrand1, version: 6.4.3, cut: true, unpacked_mb: 140}]
    headers: [librocrand-dev]
  experimental:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151,
              gfx1200, gfx1201]
    packages: [{name: librocrand1, version: 7.2.4, cut: true, unpacked_mb: 505}]
    headers: [librocrand-dev]
checks:
  - name: rocrand-test
    summary: rocRAND's own tests pass, with every generator and distribution.
    runs: upstream
    package: "{package}-tests"
    command: [test_rocrand_cpp_wrapper, --gtest_color=no, "--gtest_filter={steps}"]
    deadline: 7200
    judges_numbers: true
    cases: gtest
  - name: rocrand-host-test
    summary: rocRAND's own tests find the same numbers on the GPU as on the host.
    runs: upstream
    package: "{package}-tests"
    command: [test_rocrand_host, --gtest_color=no, "--gtest_filter={steps}"]
    deadline: 7200
    judges_numbers: true
    cases: gtest
