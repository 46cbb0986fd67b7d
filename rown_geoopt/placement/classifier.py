"""Give each item, such as a product or a job title, a node of a hierarchy."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from .._arguments import require_integer
from .._arrays import Array, Indices
from .._devices import Device
from ..hierarchy import Hierarchy, Name
from ..io.atomic import limited_to
from . import minilm
from .classes import ClassScorer
from .encoder import Encoder, Progress, silent
from .evidence import Terms
from .judge import BATCH
from .terms import Words, blank_if_missing, checked_words, require_probability

_BRACKETS = re.compile(r"\s*\([^()]*\)")


class Coding(NamedTuple):
    """The answer for one item."""

    node: Name | None
    """None if the item has no text, or if no node is as likely as was asked."""
    probability: float | None
    """That the item belongs at or below the node."""


class ItemClassifier:
    """Give texts their nodes in a hierarchy, from its own words and from any labelled examples.

    The hierarchy is not changed. See docs/classify.md.

    Parameters
    ----------
    hierarchy
        Its nodes need labels or definitions.
    encoder, prompt, cache, random_state, device
        As for `TermPlacer`. The cache keeps the vectors of the nodes, and none of an item.

    Attributes
    ----------
    classes_ : list[Name]
        The nodes that are the finest answers: the leaves, and any node that has an example. If the
        deepest examples are no leaves, the hierarchy is cut at their level.
    accuracy_ : float or None
        The share of right answers for examples that were held out; None without examples.
    n_held_out_ : int
        How many examples that is measured on.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        encoder: str | os.PathLike[str] = minilm.NAME,
        *,
        prompt: str | None = None,
        cache: str | os.PathLike[str] | None = None,
        random_state: int | None = None,
        device: Device = "cpu",
    ) -> None:
        if not isinstance(hierarchy, Hierarchy):
            raise TypeError(
                f"ItemClassifier takes a Hierarchy, got {type(hierarchy).__name__}. Of a model, "
                "pass model.hierarchy_."
            )
        self.hierarchy, self.encoder, self.prompt, self.cache = hierarchy, encoder, prompt, cache
        self.random_state, self.device = random_state, device

    def fit(
        self,
        texts: Iterable[str] = (),
        nodes: Iterable[Name] = (),
        *,
        callback: Progress | None = None,
    ) -> Self:
        """Learn from example texts and the node of each; without any, from the nodes' words alone.

        ``callback(stage, done, total)`` is called often, for a progress bar.
        """
        if self.random_state is not None:
            require_integer("random_state", self.random_state, least=0)
        examples, progress = self._examples(texts, nodes), callback or silent
        words, items = checked_words(self.hierarchy), [item for item, _ in examples]
        encoder = Encoder(self.encoder, self.device, self.cache, self.prompt)
        with limited_to(self.hierarchy._permissions):
            vectors = encoder.of_nodes(words, progress, _plain_name)
        given = Terms.new(items, encoder.of_terms(items, progress, _plain_name))
        codes = np.array([node for _, node in examples], np.int64)
        classes = ClassScorer(self.hierarchy, vectors, given, codes, encoder.probe)
        right = classes.learn(np.random.default_rng(self.random_state), progress)
        self._encoder, self._classes = encoder, classes
        self.classes_ = [self.hierarchy.names[node] for node in classes.nodes]
        self.accuracy_, self.n_held_out_ = float(right.mean()) if len(right) else None, len(right)
        return self

    def _examples(self, texts: Iterable[str], nodes: Iterable[Name]) -> list[tuple[Words, int]]:
        """Repeats count once, so that a held-out example has no copy among the others."""
        items, names, examples = _as_items(texts), list(_as_list(nodes, "nodes")), {}
        if len(items) != len(names):
            raise ValueError(
                f"Got {len(items):,} texts and {len(names):,} nodes; give one for each."
            )
        for number, (item, name) in enumerate(zip(items, names, strict=True), 1):
            node = node_of_example(self.hierarchy, item.text, name, f"Example {number}")
            examples[item.text.casefold(), node] = item, node
        return list(examples.values())

    def predict(self, texts: Iterable[str], **options: Any) -> list[Name | None]:
        """The node of each text. It takes the arguments of `classify`."""
        return [one.node for one in self.classify(texts, **options)]

    def classify(
        self,
        texts: Iterable[str],
        *,
        min_probability: float | None = None,
        level: int | None = None,
        callback: Progress | None = None,
    ) -> list[Coding]:
        """The node of each text with its probability. No text's answer depends on the others.

        Parameters
        ----------
        texts
            The encoder reads the first 64 tokens of each.
        min_probability
            Stop at the deepest node that has this probability, or at None.
        level
            Go no deeper than this level. The roots are level 1.
        callback
            As for `fit`.
        """
        if not hasattr(self, "_classes"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This classifier is not fitted yet; call fit() first.")
        require_probability("min_probability", min_probability)
        if level is not None:
            require_integer("level", level)
        items, names = _as_items(texts), self.hierarchy.names
        distinct = list(dict.fromkeys(item for item in items if item.text))
        found: dict[Words, Coding] = {}
        for start in range(0, len(distinct), BATCH):
            batch = distinct[start : start + BATCH]
            terms = Terms.new(batch, self._encoder.of_terms(batch, silent, _plain_name))
            nodes, chances = self._choose(self._classes.shares(terms), min_probability, level)
            for item, node, chance in zip(batch, nodes.tolist(), chances.tolist(), strict=True):
                if node >= 0:
                    found[item] = Coding(names[node], min(chance, 1.0))
            (callback or silent)("classifying", start + len(batch), len(distinct))
        return [found.get(item, Coding(None, None)) for item in items]

    def _choose(
        self, shares: Array, least: float | None, level: int | None
    ) -> tuple[Indices, Array]:
        """A node or -1 for each row of the classes' probabilities, and the sum at or below it."""
        totals, rows = shares @ self._classes.lineage, np.arange(len(shares))
        if not least and level is None:
            nodes = self._classes.nodes[shares.argmax(1)]
        else:
            is_open = (totals >= (least or 1e-12)) & (self.hierarchy.depth < (level or np.inf))
            is_last = is_open & (is_open @ self._classes.parents == 0)
            nodes = np.where(is_last.any(1), (totals * is_last).argmax(1), -1)
        return nodes, totals[rows, nodes]


def node_of_example(hierarchy: Hierarchy, text: str, name: Any, place: str) -> int:
    """The row of an example's node, or a `ValueError` that says what is wrong with the example."""
    if not text or blank_if_missing(name) == "":
        lacking = "code" if text else "text"
        raise ValueError(f"{place}: It has no {lacking}. Give it one, or leave it out.")
    try:
        return hierarchy.index(name)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{place}: {error.args[0]}") from None


def _plain_name(words: Words) -> str:
    """A second text to encode. Brackets often say what is not meant, as "(except poultry)" does."""
    return _BRACKETS.sub("", words.names[0]) or words.names[0]


def _as_list(values: Iterable[Any], noun: str) -> Iterable[Any]:
    if isinstance(values, str | bytes | Mapping) or hasattr(values, "columns"):
        raise TypeError(
            f"Give a list of {noun}, not a {type(values).__name__}; of a data frame, one column."
        )
    return map(blank_if_missing, values)


def _as_items(texts: Iterable[str]) -> list[Words]:
    items = []
    for number, text in enumerate(_as_list(texts, "texts"), 1):
        if not isinstance(text, str):
            raise TypeError(f"Item {number} is {text!r}, but it must be a text.")
        items.append(Words.of(text))
    return items
