"""Serves a sentence-transformers model in ONNX form as POST /v1/embeddings, on loopback.

Usage: embeddings.py MODEL_DIR PORT
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

MAX_TOKENS = 256  # what all-MiniLM-L6-v2 is published with


class Model:
    """A BERT encoder with mean pooling."""

    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        self.session = InferenceSession(str(folder / "onnx" / "model.onnx"))

    def embed(self, text: str) -> list[float]:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return list(self.session.run(None, inputs)[0][0].mean(axis=0).tolist())


def serve(model: Model, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            data = [
                {"object": "embedding", "index": i, "embedding": model.embed(text)}
                for i, text in enumerate(request["input"])
            ]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"object": "list", "data": data}).encode())

    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    serve(Model(Path(sys.argv[1])), int(sys.argv[2]))
