"""Convert a Llama-architecture model with SmolLM's tokenizer to GGUF.

conda-forge's llama.cpp comes without its converter, which needs PyTorch.

Usage: gguf_from_llama.py MODEL_DIR OUTPUT
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file


def add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(out: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocab: dict[str, int] = tokenizer["model"]["vocab"]
    special = {t["content"] for t in tokenizer["added_tokens"] if t["special"]}
    tokens = sorted(vocab, key=vocab.__getitem__)
    kind = gguf.TokenType
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([kind.CONTROL if t in special else kind.NORMAL for t in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out)


def interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Reorder rotary pairs: transformers splits a head in halves, llama.cpp alternates."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    out = gguf.GGUFWriter(target, "llama")
    add_shape(out, config)
    add_tokenizer(out, source)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(source / "model.safetensors").items():
        weights = stored.astype(np.float32)
        if "q_proj" in name:
            weights = interleave(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            weights = interleave(weights, config["num_key_value_heads"])
        renamed = names.get_name(name, try_suffixes=[".weight"])
        if renamed is None:
            sys.exit(f"{name} is not a tensor of the Llama architecture")
        out.add_tensor(
            renamed, weights.astype(np.float16) if weights.ndim > 1 else weights
        )

    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
