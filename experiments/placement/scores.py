"""How good the first suggestions and their probabilities are."""

import numpy as np

from rown_geoopt._arrays import Array


def calibration_error(sure: Array, right: Array) -> float:
    """The mean gap between probability and accuracy, over ten bins of equal width."""
    bins = np.minimum(10 * sure, 9).astype(int)
    return float(np.abs(np.bincount(bins, sure - right)).sum() / len(sure))


def error_by_chance(sure: Array) -> float:
    """The mean `calibration_error` that so few terms would show if the probabilities were true."""
    draws = np.random.default_rng(0).random((200, len(sure))) < sure
    return float(np.mean([calibration_error(sure, right) for right in draws]))


def acceptable(sure: Array, right: Array, precision: float = 0.9) -> float:
    """The largest share of the terms, from the surest down, that has this precision."""
    counts = np.arange(1, len(sure) + 1)
    enough = np.cumsum(right[np.argsort(-sure, kind="stable")]) >= precision * counts
    return float(counts[enough].max(initial=0) / len(sure))
