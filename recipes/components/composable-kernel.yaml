format: 1
name: composable-kernel
title: Composable Kernel
aliases: [ck, composable_kernel, composablekernel]
needs: [toolchain]
limits:
  - targets: [gfx803, gfx900, gfx906, gfx90c, gfx1010, gfx1011, gfx1012]
    reason: Composable Kernel has no kernels for {arch}; its build would succeed and make nothing
  - {rocm: "<5.7", reason: Composable Kernel has release tags from ROCm 5.7}
stacks:
  # Headers only. --source composable-kernel also compiles its library of instances.
  experimental:
    packages: [{name: libcomposable-kernel-dev, version: 7.2.4}]
