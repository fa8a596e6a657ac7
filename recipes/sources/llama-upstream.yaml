format: 1
component: llama-upstream
rules:
  - version: 1.0.0
    fetch: {llama-upstream: {git: https://github.com/ggml-org/llama.cpp, ref: f5e6915c28f10330885fcb9243a93ae98d3115ab}}
    project: llama-upstream
    build_packages: [g++, git, libssl-dev]
    run_packages: [ca-certificates]
    environment: {CC: gcc, CXX: g++}
    options:
      CMAKE_INSTALL_PREFIX: /usr/local
      # Whisper and the suite go on with Debian's ggml, which may have the same names.
      CMAKE_INSTALL_LIBDIR: lib/llama-upstream
      CMAKE_INSTALL_RPATH: /usr/local/lib/llama-upstream
      GGML_BACKEND_DIR: /usr/local/lib/llama-upstream
      GGML_BACKEND_DL: "ON"
      GGML_CPU_ALL_VARIANTS: "ON"
      GGML_NATIVE: "OFF"
      GGML_HIP: "ON"
      GPU_TARGETS: "{arch}"
      LLAMA_ALL_WARNINGS: "OFF"
      LLAMA_BUILD_COMMON: "ON"
      LLAMA_BUILD_SERVER: "ON"
      LLAMA_BUILD_TOOLS: "ON"
      LLAMA_TOOLS_INSTALL: "ON"
      # It would download the newest web page while it compiles.
      LLAMA_USE_PREBUILT_UI: "OFF"
    keep: ["**/bin/llama-*", "**/llama-upstream/*.so*"]
    expects: ["**/bin/llama-server", "**/bin/llama-cli"]
    device_code: ["**/libggml-hip.so*"]
    lacks: ["llama-server's web page, though not its API", "gfxforge's faster kernels for gfx803, Vega 10 and RDNA 1"]
    job_mb: 900
    estimate: {cpu_minutes: 38, disk_mb: 700, basis: "measured for gfx803, from a directory"}
  - {stacks: [sid], environment: {HIPCXX: clang++-21}}
  - {stacks: [experimental], environment: {HIPCXX: clang++-22}}
