#!/usr/bin/env bash
# Evaluates a real model on the shop's scenarios, with mending and feedback on and off.
# AGENTICA_LIVE_GGUF names another model, and AGENTICA_LIVE_THREADS gives it more than one thread.
# The reports go to the directory that the argument names, or to bin/eval.
source "$(dirname "$0")/lib.sh"

mkdir -p "${1:-bin/eval}"
reports=$(cd "${1:-bin/eval}" && pwd)
chat_model
start_llama llama "${model[@]}" --jinja --ctx-size 4096 --parallel 1 --threads "${AGENTICA_LIVE_THREADS:-1}" --temp 0 --no-webui
AGENTICA_LIVE_LLAMA=$llama_url AGENTICA_LIVE_MODEL=$model_name \
	go test -tags live -count=1 -timeout 0 -v -run Live ./runtime/eval -reports "$reports"
echo "live: the report is $reports/report.html"
