# What owners of a target should know of AMD's own releases. `doctor` shows each issue that has `tell_owners`.
format: 1
issues:
  - id: gfx906-dropped
    title: AMD's ROCm 6.4 packages lack gfx906 in rocBLAS and rocSOLVER
    severity: note
    targets: [gfx906]
    tell_owners: true
    cause: Those of 6.3.3 are reported to work. From 6.4 both libraries need rebuilding; copying rocBLAS's kernel files is not enough.
    cure: "`build` uses libraries that were built for gfx906."
    reports: [ROCm/legacy-rocm-build#4625]
