format: 1
name: opencl
aliases: [rocm-opencl, clinfo]
title: OpenCL
programs: [clinfo]
needs: [hip]
limits:
  - {rocm: ">=6", targets: [gfx803], reason: "this release's OpenCL refuses cards older than Vega"}
environment:
  - {name: ROC_ENABLE_PRE_VEGA, value: "1", targets: [gfx803], reason: AMD's OpenCL passes over these cards without it}
stacks:
  trixie:
    packages: [{name: rocm-opencl-icd, version: 5.7.1}, clinfo]
  sid:
    packages: [{name: rocm-opencl-icd, version: 6.4.3}, clinfo]
  experimental:
    packages: [{name: rocm-opencl-icd, version: 7.2.4}, clinfo]
checks:
  - name: opencl-starts
    summary: AMD's OpenCL platform starts, and lists a device.
    runs: quick
    command:
      - sh
      - -c
      - >-
        clinfo --list | grep -A1 'AMD Accelerated Parallel Processing' | grep Device ||
        { echo "AMD's OpenCL platform does not start, or has no device" >&2; exit 1; }
    launches_kernels: false
