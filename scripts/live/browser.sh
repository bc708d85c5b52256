#!/usr/bin/env bash
# Drives the page of runtime/serve in headless Chromium, with a scripted model.
# AGENTICA_LIVE_CHROMIUM names the browser, and AGENTICA_SCREENSHOTS a folder for pictures.
# Arguments go to go test.
source "$(dirname "$0")/lib.sh"

for name in chromium chromium-browser google-chrome; do
	AGENTICA_LIVE_CHROMIUM=${AGENTICA_LIVE_CHROMIUM:-$(command -v "$name" || true)}
done
[ -n "$AGENTICA_LIVE_CHROMIUM" ] || fail "Chromium is needed: apt-get install chromium, or set AGENTICA_LIVE_CHROMIUM"
export AGENTICA_LIVE_CHROMIUM
if [ -n "${AGENTICA_SCREENSHOTS:-}" ]; then
	mkdir -p "$AGENTICA_SCREENSHOTS"
	AGENTICA_SCREENSHOTS=$(cd "$AGENTICA_SCREENSHOTS" && pwd)
fi

echo "live: the browser is $("$AGENTICA_LIVE_CHROMIUM" --version)"
go test -tags live -count=1 -v -run Live "$@" ./runtime/serve
