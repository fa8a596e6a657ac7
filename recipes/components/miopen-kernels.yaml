# No package: dockerfiles/components/miopen-kernels/ compiles the kernels with the image's own MIOpen.
format: 1
name: miopen-kernels
title: MIOpen kernel database
licenses: [MIT]
needs: [miopen]
made_in_image:
  reason: compiled during the build by the image's own MIOpen
  suite_files: [precompile]
  packages: [sqlite3]
  input: convolutions
limits:
  - vendor: amd
    reason: kernels are precompiled only with Debian's MIOpen
    instead: Without them MIOpen compiles each kernel on first use.
environment:
  - name: MIOPEN_SYSTEM_DB_PATH
    value: /usr/share/miopen/db
    reason: the precompiled kernels are there
stacks:
  sid: {}
  experimental: {}
