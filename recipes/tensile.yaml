# The values of --tensile. A variant that is not `from_packages` needs rocBLAS compiled.
format: 1
variants:
  - name: full
    meaning: as upstream ships it
    from_packages: true
    compiled:
      - {vendor: amd, rocm: "<5", reason: "host-off is compared with it, and must differ in nothing else"}
  - name: repaired
    meaning: with the assembly kernels' known faults mended
    from_packages: true
    compiled:
      - {vendor: amd, reason: the repair was never tried on AMD's kernels}
    limits:
      - except_targets: [gfx803]
        reason: --tensile repaired mends faults of gfx803's kernels, which those of {arch} do not have
        instead: Use --tensile full.
  - name: no-asm
    meaning: without Tensile's assembly kernels
    from_packages: true
    drops_assembly: true
    compiled:
      - {vendor: amd, rocm: "<4", reason: the package's kernels have no index that can be rewritten}
      - {vendor: amd, rocm: ">=7.14", reason: packages that are made for one target are not cut}
  - name: host-off
    meaning: BUILD_WITH_TENSILE_HOST=OFF
    limits:
      - rocm: ">=5"
        reason: BUILD_WITH_TENSILE_HOST was removed in ROCm 5.0, so passing it would change nothing
        instead: Use --tensile no-asm, or --tensile off.
      - rocm: ">=3.9,<4"
        reason: rocBLAS of this release does not compile with BUILD_WITH_TENSILE_HOST=OFF
        instead: Use --tensile no-asm.
  - name: "off"
    meaning: BUILD_WITH_TENSILE=OFF
    limits:
      - rocm: "<5"
        reason: before ROCm 5.0, rocBLAS has no matrix product without Tensile
        instead: Use --tensile no-asm, or --tensile host-off.
