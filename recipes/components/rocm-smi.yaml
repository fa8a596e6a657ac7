format: 1
name: rocm-smi
title: rocm-smi
programs: [rocm-smi]
needs: [hip]
stacks:
  trixie:
    packages: [{name: rocm-smi, version: 6.1.2}]
  sid:
    packages: [{name: rocm-smi, version: 6.4.1}]
  experimental:
    packages: [{name: rocm-smi, version: 7.2.4}]
checks:
  - name: rocm-smi-starts
    summary: rocm-smi starts and loads its library.
    runs: quick
    command: [rocm-smi, --version]
    launches_kernels: false
