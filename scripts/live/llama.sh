#!/usr/bin/env bash
# Runs a real model in llama.cpp's server, tests each API that it speaks, and tries the examples of code mode.
# AGENTICA_LIVE_GGUF names another model, whose own chat template must know tools.
# Arguments go to go test.
source "$(dirname "$0")/lib.sh"

chat_model
start_llama llama "${model[@]}" --jinja --ctx-size 4096 --parallel 1 --temp 0 --no-webui
AGENTICA_LIVE_LLAMA=$llama_url go test -tags live -count=1 -p 1 -v -run Live "$@" ./runtime/model ./examples/scripts
