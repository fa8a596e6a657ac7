format: 1
name: amd-smi
title: amd-smi
programs: [amd-smi]
needs: [hip]
stacks:
  trixie:
    packages: [{name: amd-smi, version: 6.1.2}]
  sid: &newest
    packages: [{name: amd-smi, version: "10.1"}]
  experimental: *newest
checks:
  - name: amd-smi-starts
    summary: amd-smi's Python module loads its library.
    runs: quick
    command: [python3, -c, "import amdsmi; print(amdsmi.amdsmi_get_lib_version())"]
    launches_kernels: false
