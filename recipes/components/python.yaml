format: 1
name: python
aliases: [python3, pip]
title: Python with pip and venv
programs: [python3, pip, pip3]
needs: [hip]
vendors:
  - {vendor: amd, packages: [python3, python3-pip, python3-venv]}
stacks:
  trixie: &debian
    packages: [python3, python3-pip, python3-venv]
  sid: *debian
  experimental: *debian
checks:
  - name: python-venv
    summary: Python makes a virtual environment that has pip.
    runs: quick
    command: [sh, -c, "python3 -m venv /tmp/venv && /tmp/venv/bin/pip --version"]
    launches_kernels: false
