# For a model that Debian's llama.cpp is too old for. Its programs come first on PATH, and its libraries are private.
format: 1
name: llama-upstream
aliases: [llama-cpp-upstream, llama-latest]
title: llama.cpp from its own repository
licenses: [MIT]
needs: [hipblas]
limits:
  - rocm: "<6.1"
    reason: llama.cpp's HIP backend needs HIP 6.1 or newer
  - vendor: amd
    reason: on AMD's stacks, llama-cpp is compiled as a whole already
    instead: Give `--ref llama-cpp=REF`.
checks:
  - name: llama-upstream-ops
    summary: The newer llama.cpp's GPU backend agrees with its CPU backend, on a sample of a model's operations.
    command: [llama-upstream-ops, -b, ROCm0, -o, "MUL_MAT,GET_ROWS,RMS_NORM,SOFT_MAX,SWIGLU", -p, "{steps}"]
    steps: 'type_a=(f16|q4_0|q4_K|q6_K|q8_0),type_b=f32,m=16,n=[189],k=256,bs=\[1,1\]|ne(_a)?=\[(64|16|128),(5|16|2),(4|1|2),[123]\]'
    deadline: 600
    judges_numbers: true
    counts:
      passed: '^ *(\d+)/\d+ tests passed'
  - name: llama-upstream-test
    summary: The newer llama.cpp's GPU backend agrees with its CPU backend, on every operation that it offers.
    runs: upstream
    command: [llama-upstream-ops, -b, ROCm0]
    deadline: 7200
    judges_numbers: true
    cases: backend-ops
