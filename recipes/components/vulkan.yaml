format: 1
name: vulkan
aliases: [radv, llama-vulkan]
title: llama.cpp's Vulkan backend
licenses: [MIT]
needs: [llama-cpp]
stacks:
  sid: &packages
    packages:
      - {name: libggml0-backend-vulkan, version: 0.27.0}
      # Of Mesa's drivers, it keeps the one for Radeons and the one that runs on the CPU.
      - name: mesa-vulkan-drivers
        leave_out:
          - usr/lib/x86_64-linux-gnu/libvulkan_[afginv]*.so
          - usr/share/vulkan/icd.d/[afginv]*.json
  experimental: *packages
