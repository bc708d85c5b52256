#!/usr/bin/env bash
# with-embeddings.sh COMMAND...: runs the command while all-MiniLM-L6-v2 answers on
# loopback, at the OpenAI-compatible address in AGENTICA_EMBEDDINGS_URL.
here=$PWD
source "$(dirname "$0")/live/lib.sh"

model=Xenova/all-MiniLM-L6-v2 # sentence-transformers' model, exported to ONNX
install_python embeddings onnxruntime==1.32.0 tokenizers==1.0.1
fetch $model tokenizer.json onnx/model.onnx

port=$(free_port)
export AGENTICA_EMBEDDINGS_URL=http://127.0.0.1:$port/v1
start embeddings python3 scripts/live/embeddings.py "$live/models/$model" "$port"
await embeddings curl --fail --silent --data '{"input": ["ready"]}' "$AGENTICA_EMBEDDINGS_URL/embeddings"

cd "$here"
"$@"
