# The cells that `build --matrix` builds: arch × rocm × tensile, less `exclude`, plus `include`.
# The keys are the selectors of the command line. See docs/cells.md.
format: 1
arch: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151, gfx1200, gfx1201]
rocm: ["6.4", "7.2"]
tensile: [default]

exclude:
  # No package has these targets before ROCm 7.2.
  - {arch: [gfx942, gfx1151, gfx1200, gfx1201], rocm: "6.4"}

include:
  # With and without the assembly kernels that are suspected on this target.
  - {arch: gfx803, rocm: ["5.7", "6.4"], tensile: [full, no-asm]}
