format: 1
name: hip
title: HIP runtime
default: true
stacks:
  trixie:
    packages: [{name: libamdhip64-5, version: 5.7.1}]
    headers: [libamdhip64-dev]
  sid:
    packages: [{name: libamdhip64-6, version: 6.4.3}]
    headers: [libamdhip64-dev]
  experimental:
    packages: [{name: libamdhip64-7, version: 7.2.4}]
    headers: [libamdhip64-dev]
