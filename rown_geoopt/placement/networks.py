"""Any other encoder, and one that is tuned or runs on a GPU, through sentence-transformers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from .minilm import MAX_TOKENS

_BATCH_TOKENS = {"cpu": 1024}


def load_network(name: str, device: torch.device, prompt: str | None) -> Any:
    """A sentence-transformers model. No code that comes with it is run.

    ``prompt`` replaces the model's own default prompt, unless it is None.
    """
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError(
            "Tuning, a GPU and any encoder but the default need sentence-transformers. Install it "
            'with `pip install sentence-transformers`, or in a clone `pip install ".[text]"`.'
        ) from error
    options: dict[str, Any] = {"device": str(device), "trust_remote_code": False}
    try:
        try:
            network = SentenceTransformer(name, local_files_only=True, **options)
        except (OSError, ValueError):  # it is not in the cache
            network = SentenceTransformer(name, **options)
        if hasattr(network[0], "auto_model"):
            _require_weights(network[0].auto_model)
            network.max_seq_length = min(network.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    except Exception as error:  # the hub, the files and the libraries each raise their own kinds
        reason = str(error).strip().partition("\n")[0]
        raise OSError(
            f"Cannot load the encoder {name!r}: {reason} Give the name of a sentence-transformers "
            "model on the Hugging Face Hub, or the folder of one. Its first use needs the network, "
            "and a model that brings its own code is not run."
        ) from error
    if prompt is not None:
        network.prompts, network.default_prompt_name = {"given": prompt}, "given"
    return network.float().eval()


def _require_weights(model: Any) -> None:
    """Transformers fills what a file lacks with random numbers, and tells only on a second load."""
    _, report = type(model).from_pretrained(
        model.name_or_path, config=model.config, local_files_only=True, output_loading_info=True
    )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise ValueError(
            f"Its files lack {len(missing)} of the weights of a {type(model).__name__}, such as "
            f"{missing[0]}."
        )


def _preprocess(network: Any, texts: Sequence[str]) -> dict[str, Any]:
    return network.preprocess(list(texts), network.prompts.get(network.default_prompt_name) or None)


def embed(network: Any, texts: Sequence[str]) -> Tensor:
    """The unit vectors of a few texts, with gradients if those are on."""
    features = _preprocess(network, texts)
    moved = {k: v.to(network.device) if isinstance(v, Tensor) else v for k, v in features.items()}
    return torch.nn.functional.normalize(network(moved)["sentence_embedding"], dim=1)


def batches(network: Any, texts: Sequence[str]) -> Iterator[list[int]]:
    """The places of texts with about the same number of tokens, since padding costs as they do."""
    lengths: list[int] = []
    for start in range(0, len(texts), 1024):
        some = texts[start : start + 1024]
        mask = _preprocess(network, some).get("attention_mask")
        lengths += [1] * len(some) if mask is None else mask.sum(1).tolist()
    budget, used = _BATCH_TOKENS.get(network.device.type, 16384), 0
    batch: list[int] = []
    for place in np.argsort(lengths, kind="stable").tolist():
        padding = len(batch) * lengths[place] - used
        if batch and (used + lengths[place] > budget or padding > budget / 12):
            yield batch
            batch, used = [], 0
        used += lengths[place]
        batch.append(place)
    if batch:
        yield batch


def embed_all(network: Any, texts: Sequence[str]) -> Tensor:
    """Like `embed`, for any number of texts."""
    groups = list(batches(network, texts))
    vectors = torch.cat([embed(network, [texts[i] for i in group]) for group in groups])
    return vectors[np.argsort(np.concatenate(groups))]


def stream(network: Any, texts: Sequence[str]) -> Iterator[tuple[list[int], Array]]:
    """Batches of places in ``texts``, with their unit vectors."""
    for batch in batches(network, texts):
        with torch.no_grad():
            vectors = embed(network, [texts[place] for place in batch])
        yield batch, vectors.cpu().numpy()
