format: 1
name: rocminfo
title: rocminfo
default: true
needs: [hip]
stacks:
  trixie:
    packages: [{name: rocminfo, version: 6.1.2}]
  sid:
    packages: [{name: rocminfo, version: 7.2.4}]
  experimental:
    packages: [{name: rocminfo, version: 7.2.4}]
