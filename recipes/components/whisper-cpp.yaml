# It runs on llama.cpp's GPU backend, ggml.
format: 1
name: whisper-cpp
aliases: [whisper, whisper.cpp]
title: whisper.cpp
programs: [whisper-cli, whisper-server, whisper-bench, whisper-quantize, whisper-vad-speech-segments, parakeet-cli,
           parakeet-quantize]
needs: [llama-cpp]
stacks:
  sid: &tools
    packages:
      # SDL brings X11, Wayland and sound servers, for programs that need a microphone.
      - name: whisper.cpp-tools
        version: 1.9.5
        drop_depends: [libsdl2-2.0-0]
        leave_out: [usr/bin/whisper-command, usr/bin/whisper-lsp, usr/bin/whisper-stream, usr/bin/whisper-talk-llama]
  experimental: *tools
checks:
  - name: whisper-starts
    summary: whisper-cli starts, and its backend finds the GPU.
    runs: quick
    # It loads its backends only on its way to a model.
    command: [sh, -c, "whisper-cli -m /dev/null -f /dev/null 2>&1 | grep 'ggml_cuda_init: found [1-9]'"]
    launches_kernels: false
