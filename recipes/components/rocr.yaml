# Every image has ROCr, as a package of `hip`. This names it for --source, --patch, --ref and --tree.
format: 1
name: rocr
aliases: [rocr-runtime, hsa]
title: ROCr
licenses: [NCSA]
needs: [hip]
stacks:
  sid:
    packages: [{name: libhsa-runtime64-1, version: 6.4.3}]
