#!/bin/sh
# Runs a component's own set-up script.
# shellcheck source=common.sh
. "${0%/*}/common.sh"

sh "$1"
tidy
