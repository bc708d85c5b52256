#!/usr/bin/env bash
# Runs a real model in llama.cpp's server, and tests each API that it speaks.
# AGENTICA_LIVE_GGUF names another model, whose own chat template must know tools.
# Arguments go to go test.
source "$(dirname "$0")/lib.sh"

if [ -n "${AGENTICA_LIVE_GGUF:-}" ]; then
	model=(--model "$AGENTICA_LIVE_GGUF")
	echo "live: the model is $AGENTICA_LIVE_GGUF"
else
	repo=HuggingFaceTB/SmolLM2-135M-Instruct
	dir=$live/models/$repo
	if [ ! -f "$dir/model.gguf" ]; then
		fetch $repo config.json tokenizer.json tokenizer_config.json model.safetensors
		install_python gguf gguf==0.19.0 safetensors==0.8.0 ml_dtypes
		python scripts/live/gguf_from_llama.py "$dir" "$dir/model.gguf.part"
		mv "$dir/model.gguf.part" "$dir/model.gguf"
	fi
	model=(--model "$dir/model.gguf" --chat-template-file scripts/live/chatml_tools.jinja)
	echo "live: the model is $repo"
fi

start_llama llama "${model[@]}" --jinja --ctx-size 4096 --parallel 1 --temp 0 --no-webui
AGENTICA_LIVE_LLAMA=$llama_url go test -tags live -count=1 -v -run Live "$@" ./runtime/model
