#!/usr/bin/env bash
# Runs the sandbox's test scripts in native CPython 3.14 too, and compares what
# they print. With -update it records the native output for `make test`.
source "$(dirname "$0")/lib.sh"

install python python=3.14
CI=true go test ./sandbox -tags live -count 1 -v -run TestLive "$@" | grep -vE '^(=== RUN| +--- PASS)'
