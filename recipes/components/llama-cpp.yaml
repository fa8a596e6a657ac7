format: 1
name: llama-cpp
aliases: [llama.cpp, llama, ggml]
title: llama.cpp
programs: [llama-server, llama-cli, llama-completion, llama-bench, llama-quantize]
licenses: [MIT]
default: true
needs: [hipblas]
limits:
  - rocm: "<6.1"
    reason: llama.cpp's HIP backend needs HIP 6.1 or newer
checks:
  - name: llama-backend-ops
    summary: llama.cpp's own tests find that its GPU backend agrees with its CPU backend. --step names operations, as in ADD,ROPE.
    runs: on-request
    package: llama.cpp-tests
    command: [test-backend-ops, -b, ROCm0, -o, "{steps}"]
    steps: MUL_MAT,GET_ROWS,SET_ROWS,CPY,ADD,MUL,RMS_NORM,ROPE,SOFT_MAX,SWIGLU
    deadline: 3600
    judges_numbers: true
    counts:
      passed: '^ *(\d+)/\d+ tests passed'
  - name: llama-test
    summary: llama.cpp's own tests find that its GPU backend agrees with its CPU backend, on every operation that it offers.
    runs: upstream
    package: llama.cpp-tests
    command: [test-backend-ops, -b, ROCm0]
    deadline: 7200
    judges_numbers: true
    cases: backend-ops
  # The program does not list these cases, so llama-test cannot choose them. TOPK_MOE is left to llama-kernels,
  # since its random data meets a tie now and then.
  - name: llama-fusion-test
    summary: llama.cpp's own tests find the same of the operations that its GPU backend fuses into one kernel.
    runs: upstream
    package: llama.cpp-tests
    command: [test-backend-ops, -b, ROCm0, -o, "{steps}"]
    steps: MOE_REDUCE,ROPE_SET_ROWS,SOFTCAP,RELU_SQR,SNAKE_FUSE,ADD_ADD,ADD_RMS_NORM,.*NORM_.*,.*_MUL,SSM_CONV_BIAS_SILU
    long_steps: .*_FUSION,TOPK_QSA,MUL_MAT_ADD,MUL_MAT_ID_SHARED,SSM_SCAN_ROLLBACK,MOE_REDUCE,ROPE_SET_ROWS,SOFTCAP,RELU_SQR,SNAKE_FUSE,ADD_ADD,ADD_RMS_NORM,.*NORM_.*,.*_MUL,SSM_CONV_BIAS_SILU
    deadline: 3600
    judges_numbers: true
    counts:
      passed: '^ *(\d+)/\d+ tests passed'
stacks:
  sid:
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101, gfx1102]
    packages:
      - {name: llama.cpp-tools, version: 0.7.0}
      - {name: libggml0-backend-hip, version: 0.27.0, cut: true, unpacked_mb: 1280, mended: true}
    headers: [libllama-dev, libggml-dev]
  # Debian builds the HIP backend against ROCm 6.4, which would put two ROCm copies in the image.
  experimental:
    targets: []
    packages: [{name: llama.cpp-tools, version: 0.7.0}]
    headers: [libllama-dev, libggml-dev]
