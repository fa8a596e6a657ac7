# The cells that `build --matrix` builds: arch × rocm × tensile, less `exclude`, plus `include`.
# The keys are the selectors of the command line. See docs/cells.md.
format: 1
arch: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151, gfx1200, gfx1201]
stack: debian
rocm: ["6.4", "7.2"]
tensile: [default]

exclude:
  # No package has these targets before ROCm 7.2.
  - {arch: [gfx942, gfx1151, gfx1200, gfx1201], rocm: "6.4"}

include:
  # With the assembly kernels that are wrong on this target, with them mended, and without them.
  - {arch: gfx803, stack: debian, rocm: ["5.7", "6.4"], tensile: [full, repaired, no-asm]}
  - {arch: gfx1031, compatible: true}
  # For other projects' CI, which pulls these instead of building them.
  - {arch: [gfx803, gfx906, gfx90a, gfx1100], with: toolchain}
  # Relabelled from their givers' packages.
  - arch: [gfx902, gfx90c, gfx1011, gfx1012, gfx1013, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx1103]
    stack: debian
    rocm: "6.4"

  # These compile too, as llama.cpp does on 7.2. `plan --matrix` says for how long.
  - {arch: [gfx1150, gfx1152, gfx1153], stack: debian, rocm: "6.4"}
  - {arch: gfx950, stack: amd, rocm: [7.2.4, "10.2"]}
  - {arch: gfx803, stack: debian, rocm: ["5.7", "6.4"], tensile: "off"}
  - {arch: gfx1031, stack: debian, rocm: "6.4", source: [rocblas, llama-cpp]}
  - {arch: gfx803, stack: debian, rocm: "5.7", source: rocblas, tensile: [full, no-asm]}
  - {arch: gfx906, stack: debian, rocm: "5.7", source: rocblas}
  - {arch: gfx1012, stack: debian, rocm: "5.7", only: rocblas}
  - {arch: gfx803, stack: debian, rocm: "5.7", only: hipblas, source: hipblas}
  - {arch: gfx803, stack: debian, rocm: "6.4", only: rocrand, source: rocrand}
  - {arch: gfx803, stack: debian, rocm: ["5.7", "6.4"], only: rocsolver, source: rocsolver}
  - {arch: gfx803, stack: debian, rocm: "6.4", source: [hip, rocr]}
  - {arch: gfx803, stack: debian, rocm: "6.4", with: pytorch}

  # Where the suite's five families of failures were reported. The huge convolutions run in gfx908's cells above.
  # The linear layer, with BUILD_WITH_TENSILE_HOST on and off.
  - {arch: gfx803, stack: amd, rocm: 4.0.1, tensile: [full, host-off]}
  # Managed memory through BLAS++.
  - {arch: gfx90a, stack: debian, rocm: "6.4", with: blaspp}
  # bitsandbytes, hipBLASLt's ExtOps and rocWMMA's fragments.
  - {arch: gfx942, stack: amd, rocm: 6.4.4, with: [bitsandbytes, rocwmma]}
  # AITemplate's BERT.
  - {arch: gfx90a, stack: amd, rocm: 5.4.3, with: aitemplate}

expected_failures:
  - &stale
    cell: gfx803-rocm5.7-debian-full
    at: emulate
    reason: Tensile's assembly kernels leave stale cache lines, so a linear layer loses its bias. The cells no-asm and repaired cure it.
  - {<<: *stale, cell: gfx803-rocm5.7-debian-full_source-rocblas}
  - cell: gfx803-rocm6.4-debian-full
    at: emulate
    reason: Tensile's assembly kernels overwrite registers that they still need. The cells no-asm and repaired cure it.

untested:
  - &amd
    cell: gfx950-rocm10.2-amd-full
    reason: It is made from AMD's servers, which the machines that made the shipped records cannot reach.
  - {<<: *amd, cell: gfx950-rocm7.2.4-amd-full}
  - {<<: *amd, cell: gfx803-rocm4.0.1-amd-full}
  - {<<: *amd, cell: gfx803-rocm4.0.1-amd-host-off}
  - {<<: *amd, cell: gfx90a-rocm5.4.3-amd-full_with-aitemplate}
  - {<<: *amd, cell: gfx942-rocm6.4.4-amd-full_with-bitsandbytes.rocwmma}
  - cell: gfx1031-rocm6.4-debian-full_source-llama-cpp.rocblas
    reason: It needs the source of Tensile 6.4.4, which the machines that made the shipped records cannot download.
