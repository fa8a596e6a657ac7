#!/bin/sh
# Installs what the tests need beyond Python packages: those of packages.txt, and actionlint.
# Usage: install-tools.sh VENV
set -eu

venv=$(cd "${1:?Name the virtual environment}" && pwd)
actionlint=1.7.12

missing=''
packages=$(sed 's/#.*//' "$(dirname "$0")/packages.txt")
for package in $packages; do
    # Ubuntu packages Chromium only as a snap, and GitHub's runners bring their own.
    if [ "$package" = chromium ] && command -v chromium >/dev/null; then continue; fi
    dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
if [ -n "$missing" ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    # shellcheck disable=SC2086 # a list of names
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
fi

# Debian has no actionlint, and its makers have no Python package.
if [ "$("$venv/bin/actionlint" -version 2>/dev/null | head -n 1)" != "$actionlint" ]; then
    conda=$(command -v micromamba || command -v conda) || {
        echo "error: actionlint comes from conda-forge. Install micromamba or conda." >&2
        exit 3
    }
    "$conda" create --yes --quiet --prefix "$venv/actionlint" --override-channels --channel conda-forge \
        "actionlint=$actionlint"
    ln -sf "$venv/actionlint/bin/actionlint" "$venv/bin/actionlint"
fi
