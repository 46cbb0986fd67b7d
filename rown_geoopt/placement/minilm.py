"""The default encoder, on onnxruntime. It needs neither transformers nor its slow import."""

import itertools
import os
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from .._arrays import Array

NAME = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 64
_EXPORT, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
"""The same weights as ONNX. With a fixed revision, a cached file opens without the network."""
_BATCH_TOKENS = 512


class MiniLM:
    """Gives the vectors that sentence-transformers gives for `NAME`.

    With ``quantised`` it computes in 8-bit integers, twice as fast. A vector then has a cosine of
    about 0.99 with the exact one, and depends a little on the other texts of its batch.
    """

    def __init__(self, prompt: str = "", quantised: bool = False) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or onnxruntime reports to its makers
        import onnxruntime
        from tokenizers import Tokenizer

        self._prompt, self._tokenizer = prompt, Tokenizer.from_file(_fetch("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        weights = _fetch("onnx/model_quantized.onnx" if quantised else "onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def stream(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Array]]:
        """Batches of places in ``texts``, with their unit vectors. No batch needs padding."""
        tokens = [self._tokenizer.encode(self._prompt + text).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda place: len(tokens[place]))
        for length, group in itertools.groupby(order, lambda place: len(tokens[place])):
            while batch := list(itertools.islice(group, _BATCH_TOKENS // length)):
                ids = np.array([tokens[place] for place in batch], np.int64)
                feed = {
                    "input_ids": ids,
                    "attention_mask": np.ones_like(ids),
                    "token_type_ids": np.zeros_like(ids),
                }
                means = self._session.run(None, feed)[0].mean(1)
                yield batch, means / np.linalg.norm(means, axis=1, keepdims=True)


def _fetch(file: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(_EXPORT, file, revision=_REVISION)
    except Exception as error:  # the hub, its HTTP client and the disk each raise their own kinds
        reason = str(error).strip().partition("\n")[0]
        raise OSError(
            f"Cannot download {file} of the encoder {_EXPORT}: {reason} Its first use needs the "
            "network. Without one, give the folder of a sentence-transformers model as the encoder."
        ) from error
