"""The share of items that get their right code, beside the nearest label and a logistic regression.

--data is a folder with 2022_NAICS_Structure.xlsx, 2022_NAICS_Index_File.xlsx, ISCOGroups.csv and
taxonomy-with-ids.en-US.txt; docs/classify.md says where they come from.
"""

import argparse
import csv
import itertools
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
from sklearn.linear_model import LogisticRegression

import rown_geoopt as rg
from rown_geoopt.hierarchy import Name
from rown_geoopt.placement.encoder import Encoder

from ..tools.records import Record, print_table, run_all
from . import scores

SIZES = {"naics": (1000, 5000), "isco": (500, 1000), "google": (500, 2000)}
"""How many items are asked about, and how many serve as examples."""
Item = tuple[str, Name]


class Task(NamedTuple):
    hierarchy: rg.Hierarchy
    asked: list[Item]
    examples: list[Item]


def load(name: str, data: Path, validation: bool = False) -> Task:
    """The test items, the validation items and the examples have no text in common."""
    hierarchy, items = {"naics": _naics, "isco": _isco, "google": _google}[name](data)
    items = list(dict(items).items())
    items = [items[i] for i in np.random.default_rng(0).permutation(len(items))]
    n_asked, n_examples = SIZES[name]
    return Task(
        hierarchy, items[n_asked * validation :][:n_asked], items[2 * n_asked :][:n_examples]
    )


def _naics(data: Path) -> tuple[rg.Hierarchy, list[Item]]:
    hierarchy = rg.Hierarchy.read(data / "2022_NAICS_Structure.xlsx")
    rows = openpyxl.load_workbook(data / "2022_NAICS_Index_File.xlsx").worksheets[0].values
    return hierarchy, [(text.strip(), str(code)) for code, text in rows if str(code) in hierarchy]


def _isco(data: Path) -> tuple[rg.Hierarchy, list[Item]]:
    """The job titles that each group lists. Its definition is cut before them."""
    with (data / "ISCOGroups.csv").open(encoding="utf-8", newline="") as file:
        rows = {row["CODE"]: row for row in csv.DictReader(file)}
    hierarchy = rg.Hierarchy.from_edges(
        [(code, code[:-1]) for code in rows if len(code) > 1],
        labels={code: row["PREFERREDLABEL"] for code, row in rows.items()},
        definitions={code: row["DESCRIPTION"].partition("\n")[0] for code, row in rows.items()},
    )
    items: list[Item] = []
    for code, row in rows.items():
        listed = re.search(r"classified here:\s*\n((?:\s*-.*\n?)+)", row["DESCRIPTION"])
        if listed and len(code) == 4:
            items += [(title.strip(), code) for title in re.findall(r"(?m)^\s*-(.+)", listed[1])]
    return hierarchy, items


def _google(data: Path) -> tuple[rg.Hierarchy, list[Item]]:
    """The top three levels are the taxonomy, and the categories below them the items."""
    whole = rg.Hierarchy.read(data / "taxonomy-with-ids.en-US.txt")
    top, deep = (np.flatnonzero(rows) for rows in (whole.depth <= 2, whole.depth > 2))
    return whole._part(top), [(whole.labels[i], whole.ancestors(whole.names[i])[-3]) for i in deep]


def baselines(task: Task, examples: list[Item], encoder: Encoder) -> Record:
    """The regression's penalty is chosen on a fifth of the examples. Labels are examples too."""
    hierarchy, (texts, truth) = task.hierarchy, zip(*task.asked, strict=True)
    leaves = [
        (hierarchy.labels[i], hierarchy.names[i])
        for i in np.flatnonzero(hierarchy.n_descendants == 0)
    ]
    known, codes = zip(*leaves, *examples, strict=True)
    x, asked = (encoder.encode(some, folder=encoder.folder) for some in (known, texts))
    y = np.array(codes)
    record = {"nearest_label": np.mean(y[(asked @ x[: len(leaves)].T).argmax(1)] == truth)}
    if examples:

        def fitted(penalty: float, rows: slice) -> LogisticRegression:
            weights = np.full(len(y[rows]), penalty)  # the same as C, in any scikit-learn
            return LogisticRegression(max_iter=300).fit(x[rows], y[rows], weights)

        cut = len(x) - len(examples) // 5
        best = max((10, 100, 1000), key=lambda c: fitted(c, slice(cut)).score(x[cut:], y[cut:]))
        record["regression"] = fitted(best, slice(None)).score(asked, truth)
    return record


def measure(task: Task, examples: list[Item], coder: rg.ItemClassifier) -> Record:
    hierarchy, (texts, truth) = task.hierarchy, zip(*task.asked, strict=True)
    coder.fit(*zip(*examples, strict=True))
    found = coder.classify(texts)
    sure = np.array([one.probability for one in found])
    right = np.array([one.node == code for one, code in zip(found, truth, strict=True)])
    cautious = [
        node == code or node in hierarchy.ancestors(code)
        for node, code in zip(coder.predict(texts, min_probability=0.9), truth, strict=True)
        if node is not None and hierarchy.parents(node)
    ]
    return {
        "right": right.mean(),
        "held_out": coder.accuracy_ or np.nan,
        "mean_probability": sure.mean(),
        "calibration_error": scores.calibration_error(sure, right),
        "answered_at_0.9": len(cautious) / len(texts),
        "right_at_0.9": sum(cautious) / max(1, len(cautious)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--sets", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--examples", nargs="+", type=int, default=[0, 200, 5000], help="at most")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--encoder", default=rg.TermPlacer().encoder)
    parser.add_argument("--validation", action="store_true", help="leave the test items alone")
    parser.add_argument("--cache", type=Path, default=Path("results/vectors"))
    parser.add_argument("--out", type=Path, default=Path("results/items.json"))
    args = parser.parse_args()

    def run(set: str, examples: int, seed: int, **_: object) -> Record:
        task = load(set, args.data, args.validation)
        given = task.examples[:examples]
        coder = rg.ItemClassifier(task.hierarchy, args.encoder, cache=args.cache, random_state=seed)
        others = {} if seed else baselines(task, given, Encoder(args.encoder, cache=args.cache))
        return (
            {"nearest_label": np.nan, "regression": np.nan} | others | measure(task, given, coder)
        )

    runs = (
        {
            "set": s,
            "examples": n,
            "seed": seed,
            "encoder": args.encoder,
            "validation": args.validation,
        }
        for s, n, seed in itertools.product(args.sets, args.examples, args.seeds)
        if n or not seed  # without examples, nothing is random
    )
    records = run_all(runs, run, args.out)
    own = [
        "right",
        "held_out",
        "mean_probability",
        "calibration_error",
        "answered_at_0.9",
        "right_at_0.9",
    ]
    print_table(records, ["set", "examples"], own)
    print()
    print_table(
        [r for r in records if not r["seed"]], ["set", "examples"], ["nearest_label", "regression"]
    )


if __name__ == "__main__":
    main()
