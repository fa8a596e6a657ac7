# Faults of the compiler that gfxforge's images hold.
format: 1
issues:
  - id: clang21-high-half
    title: clang 21 takes the low half of a register for the high one
    targets: [gfx1100, gfx1101, gfx1102, gfx1103]
    stacks: [sid]
    checks: [compiler-halves]
    cause: >-
      On RDNA 3, clang 21 keeps 16-bit values in half registers. When it widens the high half of part of a wide load, its
      peephole pass loses track of which half it was. Flags, 16-bit integers, half and bfloat16 are affected, and so is
      Thrust's partition. clang 22 has the fix.
    cure: >-
      Compile with `-Xclang -target-feature -Xclang -real-true16`. In gfxforge's images, clang's configuration files do
      that, for run-time compiles too.
    reports: [llvm/llvm-project#161310]
    clang:
      llvm: 21
      features: [-real-true16]
      # With -save-temps the feature reaches only the preprocessor. This turns off the faulty rewrite itself.
      llvm_options: [-disable-adv-copy-opt]
