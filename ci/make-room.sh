#!/bin/sh
# GitHub promises a hosted runner 14 GB of disk, and ROCm's packages unpack to nearly that.
# Removes toolchains that no job of ours uses. Any other machine is left alone.
set -eu

[ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] || exit 0
sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup /usr/share/swift
df -h /
