"""What fitting and placing cost beside the encoder, in seconds of the processor."""

import time
from collections.abc import Callable

import numpy as np

import rown_geoopt as rg
from rown_geoopt.placement.encoder import texts_of
from rown_geoopt.placement.terms import Words, words_of

from ..tools.records import Record
from ..tools.resources import peak_gigabytes
from .sets import Split

_SAMPLE = 1000


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def fit_beside_encoding(placer: rg.TermPlacer, model: rg.HierarchyEmbedding) -> float:
    """Fit, and give the time that is left once the cache has all the vectors."""
    texts = texts_of(words_of(model.hierarchy_))
    placer._new_encoder().encode(texts, lambda *_: None)
    return _seconds(placer.fit, model)


def ratios(placer: rg.TermPlacer, split: Split, fit_seconds: float, place_seconds: float) -> Record:
    """The encoder's pass is timed on a sample of the nodes, and scaled up to all.

    It takes each node's text and its name. The plain pass, which placing is compared with too, is
    sentence-transformers' own ``encode`` of the texts alone, cut at the same 64 tokens.
    """
    gigabytes, encoder, words = peak_gigabytes(), placer._encoder, placer._evidence.words
    rows = np.random.default_rng(0).permutation(len(words))[:_SAMPLE]
    sample, scale = [words[row] for row in rows], len(words) / len(rows)
    ours = scale * _seconds(lambda: encoder.encode(texts_of(sample), lambda *_: None, keep=False))
    plain = scale * _seconds(encoder.network.encode, [some.text for some in sample])
    batch = _seconds(encoder.network.encode, [Words.of(*term).text for term in split.terms])
    return {
        "encoder_seconds": ours,
        "fit_ratio": (ours + fit_seconds) / ours,
        "fit_ratio_plain": (ours + fit_seconds) / plain,
        "place_ratio": place_seconds / batch,
        "gigabytes": gigabytes,
    }
