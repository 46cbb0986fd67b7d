"""The share of new terms whose first suggestion is a true parent, beside the baselines.

--data is a folder with hp-2023.obo, hp-2025.obo, so-simple.obo, taxonomy-with-ids.en-US.txt,
semeval-science.tsv and semeval-food.tsv; docs/placement.md says where they come from.
"""

import argparse
import functools
import itertools
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import rown_geoopt as rg
from rown_geoopt._arrays import Array
from rown_geoopt.hierarchy import Name

from ..tools.records import Record, print_table, run_all
from . import ablations, scores, sets
from .baselines import first_choices

PUBLISHED = "Published on Science: TEMP .435, QuanTaxo .573, CodeTaxo .677 (on another split)."
TRUST = ["mean_probability", "calibration_error", "error_by_chance", "acceptable"]
EXTRAS = {
    "baselines": ["nearest", "vote", "tfidf"],
    "shorter": ["one_name", "name_alone", "name_alone_error"],
    "gate": ["error_without_gate", "acceptable_without_gate"],
    "geometry": ["with_geometry"],
    "heads": ["frozen", "rown_alone", "cosine_alone", "without_rown"],
}


def _right(split: sets.Split, choices: Iterable[Name]) -> Array:
    return np.array([name in true for name, true in zip(choices, split.parents, strict=True)])


def _firsts(split: sets.Split, found: list[rg.placement.Placement]) -> tuple[Array, Array]:
    names, sure = zip(*(one.parents[0] for one in found), strict=True)
    return np.array(sure), _right(split, names)


def measure(
    split: sets.Split, placer: rg.TermPlacer, model: rg.HierarchyEmbedding, extras: list[str]
) -> Record:
    found = placer.fit(model).place(split.terms)
    sure, right = _firsts(split, found)
    listed = [
        true & dict(one.parents).keys() for one, true in zip(found, split.parents, strict=True)
    ]
    record = {
        "terms": len(found),
        "first": right.mean(),
        "top_ten": np.mean(list(map(bool, listed))),
        "mean_probability": sure.mean(),
        "calibration_error": scores.calibration_error(sure, right),
        "error_by_chance": scores.error_by_chance(sure),
        "acceptable": scores.acceptable(sure, right),
        "share_above_0.8": np.mean(sure >= 0.8),
        "precision_above_0.8": right[sure >= 0.8].sum() / max(1, np.sum(sure >= 0.8)),
    }
    if "gate" in extras:
        weights, placer._gate = placer._gate, None
        ungated, placer._gate = _firsts(split, placer.place(split.terms))[0], weights
        record["error_without_gate"] = scores.calibration_error(ungated, right)
        record["acceptable_without_gate"] = scores.acceptable(ungated, right)
    if "shorter" in extras:
        record["one_name"] = _firsts(split, placer.place([t[:2] for t in split.terms]))[1].mean()
        sure, right = _firsts(split, placer.place([term[0] for term in split.terms]))
        record |= {
            "name_alone": right.mean(),
            "name_alone_error": scores.calibration_error(sure, right),
        }
    others = {"baselines": first_choices, "geometry": ablations.geometry, "heads": ablations.heads}
    for extra in (extra for extra in extras if extra in others):
        for column, rows in others[extra](placer, ablations.batches_of(placer, split)).items():
            record[column] = _right(split, (split.known.names[row] for row in rows)).mean()
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--sets", nargs="+", choices=sets.SETS, default=sets.SETS)
    parser.add_argument("--encoder", default=rg.TermPlacer().encoder)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument(
        "--extras", nargs="*", choices=EXTRAS, default=["baselines"], help="for seed 0"
    )
    parser.add_argument("--validation", action="store_true", help="leave the test terms alone")
    parser.add_argument("--cache", type=Path, default=Path("results/vectors"))
    parser.add_argument("--out", type=Path, default=Path("results/placement.json"))
    args = parser.parse_args()
    if "heads" in args.extras and not args.tune:
        parser.error("--extras heads needs --tune")

    @functools.lru_cache(maxsize=1)
    def prepared(name: str) -> tuple[sets.Split, rg.HierarchyEmbedding]:
        """Only the geometry's row asks the model about parents, so the others do not train it."""
        epochs = None if "geometry" in args.extras else 1
        split = sets.load(name, args.data, args.validation)
        return split, rg.HierarchyEmbedding(epochs=epochs, random_state=0).fit(split.known)

    def run(set: str, seed: int, extras: list[str], **_: object) -> Record:
        split, model = prepared(set)
        options = {"tune": args.tune, "cache": args.cache, "device": args.device}
        return measure(
            split, rg.TermPlacer(args.encoder, random_state=seed, **options), model, extras
        )

    shared = {"encoder": args.encoder, "tune": args.tune, "validation": args.validation}
    runs = (
        {"set": name, "seed": seed, "extras": [] if seed else args.extras, **shared}
        for name, seed in itertools.product(args.sets, args.seeds)
    )
    records = run_all(runs, run, args.out)
    print_table(records, ["set", "terms"], ["first", "top_ten", *TRUST])
    for extra in args.extras:
        print()
        print_table([r for r in records if r["extras"]], ["set"], ["first", *EXTRAS[extra]])
    print(PUBLISHED)


if __name__ == "__main__":
    main()
