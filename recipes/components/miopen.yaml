# Debian's MIOpen cannot compile its kernels as packaged. dockerfiles/components/miopen/setup.sh and the settings
# below cure that; docs/miopen.md lists the faults.
format: 1
name: miopen
title: MIOpen
licenses: [MIT]
default: true
needs: [rocblas]
environment:
  - name: MIOPEN_DEBUG_GCN_ASM_KERNELS
    vendor: debian
    value: "0"
    reason: Debian removes the sources of MIOpen's assembly kernels, and a solver that asks for one fails the whole search
  - name: MIOPEN_DEBUG_GCN_ASM_KERNELS
    vendor: amd
    targets: [gfx803]
    value: "0"
    reason: the buffer descriptors of MIOpen's assembly kernels leave stale cache lines on gfx803
  - name: MIOPEN_DEBUG_CONV_WINOGRAD
    targets: [gfx803]
    value: "0"
    reason: both binary Winograd solvers are reported to corrupt memory and hang the card
  - name: MIOPEN_DEBUG_AMD_WINOGRAD_RXS_F2X3_G1
    vendor: debian
    except_targets: [gfx803]
    value: "0"
    reason: the fused form of this assembly solver ignores the setting above, and fails the whole fusion plan
  - name: MIOPEN_USER_DB_PATH
    value: /tmp/miopen
    reason: MIOpen stops where it cannot write under HOME
  - name: MIOPEN_CUSTOM_CACHE_DIR
    value: /tmp/miopen
    reason: MIOpen stops where it cannot write under HOME
  - name: HIPRTC_COMPILE_OPTIONS_APPEND
    stacks: [experimental]
    value: >-
      -idirafter/usr/lib/gfxforge/miopen/c++ -idirafter/usr/lib/gfxforge/miopen/c++-machine
      -idirafter/usr/lib/gfxforge/miopen/usr/include/x86_64-linux-gnu -idirafter/usr/lib/gfxforge/miopen/usr/include
    reason: MIOpen's kernels include standard and rocRAND headers, and these copies serve when no -dev package does
  - name: MIOPEN_DEBUG_CONV_IMPLICIT_GEMM
    stacks: [sid]
    targets: [gfx803, gfx900, gfx902, gfx906, gfx908, gfx90a, gfx90c]
    value: "0"
    reason: these solvers call llvm.amdgcn.buffer.load, which LLVM has dropped, so they fail to link and stop the search
  - name: MIOPEN_DEBUG_CONV_DIRECT_OCL_FWD
    value: "0"
    reason: ConvOclDirectFwd and its fused form read past the weights of grouped convolutions, and fault the GPU
  - name: MIOPEN_DEBUG_AMD_FUSED_WINOGRAD
    targets: [gfx803]
    value: "0"
    reason: ConvBinWinogradRxSFused is reported to give wrong numbers for 1x1 filters
  - name: MIOPEN_RNNFWD_EXP
    value: "0"
    reason: &streams an LSTM that is spread over several streams may use a layer's bias before it is added
  - {name: MIOPEN_RNNFWD_exp, rocm: ">=5.5,<6.4", value: "0", reason: *streams}
stacks:
  sid:
    packages: [{name: libmiopen1, version: 6.4.3}, libclang-cpp21, lld-21, rocm-device-libs-21]
    headers: [libmiopen-dev]
  experimental:
    # The data package is 800 MB of timings and models that rank solvers which Debian's build lacks.
    packages: [{name: libmiopen1, version: 7.2.4, drop_depends: [libmiopen-tests-data]}]
    headers: [libmiopen-dev]
checks:
  - name: miopen-test
    summary: MIOpen's own smoke tests pass; in a long run, all its tests.
    runs: upstream
    package: "{package}-tests"
    command: [miopen_gtest, --gtest_color=no, "--gtest_filter={steps}"]
    steps: "Smoke/GPU_*"
    long_steps: "*"
    deadline: 7200
    judges_numbers: true
    cases: gtest
