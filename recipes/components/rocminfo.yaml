format: 1
name: rocminfo
title: rocminfo
programs: [rocminfo, rocm_agent_enumerator]
licenses: [NCSA]
default: true
needs: [hip]
vendors:
  - {vendor: amd, packages: [rocminfo]}
  - {vendor: amd, rocm: ">=7.14", packages: ["amdrocm-base{series}"]}
stacks:
  trixie:
    packages: [{name: rocminfo, version: 6.1.2}]
  sid:
    packages: [{name: rocminfo, version: 7.2.4}]
  experimental:
    packages: [{name: rocminfo, version: 7.2.4}]
checks:
  - name: rocminfo
    summary: The image's own ROCr starts, and rocminfo lists the card.
    runs: quick
    deadline: 30
    command:
      - sh
      - -c
      - >-
        listed=$(rocminfo); status=$?; [ $status = 0 ] || { echo "$listed"; exit $status; };
        echo "$listed" | grep -E '^ +Name: +{arch} *$' || { echo "error: rocminfo lists no {arch}" >&2; exit 1; }
    launches_kernels: false
