"""The reference datasets beside the checkout, split as the peers' results in reference.csv were."""

import csv
import random
import sys
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
DATASETS = SHARED / "datasets"


@dataclass
class Split:
    """Pass `train_keep` and `options` to `read_csv`, and `test_keep` to `evaluate`."""

    train: Path
    test: Path
    train_keep: bytearray | None
    test_keep: bytearray | None
    options: dict


def require_shared():
    if not DATASETS.is_dir():
        print("skipped: needs the reference data in ../shared")
        sys.exit(0)


def peers(file_name="reference.csv"):
    """Return the peers' figures by dataset."""
    with open(DATASETS / file_name, newline="") as file:
        return {row.pop("dataset"): {k: float(v) for k, v in row.items()} for row in csv.DictReader(file)}


def training_file(name):
    if name.startswith("monks"):
        return DATASETS / f"{name}_train.csv"
    return DATASETS / (f"{name}/training_set.csv" if name.startswith("homework") else f"{name}.csv")


def largest_file(name):
    return DATASETS / f"{name}_test.csv" if name.startswith("monks") else training_file(name)


def row_count(path):
    return len(path.read_text().splitlines()) - 1


def rows(path, keep=None):
    """Return a file's rows as text: those in the mask `keep`, or all."""
    with open(path, newline="") as file:
        every = list(csv.reader(file))[1:]
    wanted = int.from_bytes(keep, "little") if keep else -1
    return [row for at, row in enumerate(every) if wanted >> at & 1]


def splits(name):
    path = training_file(name)
    if name.startswith(("monks", "homework")):
        test = path.with_name(path.name.replace("training", "test").replace("train", "test"))
        return [Split(path, test, None, None, {"categorical": True})]
    order = list(range(row_count(path)))
    random.Random(0).shuffle(order)
    folds = [set(order[fold::10]) for fold in range(10)]
    return [Split(path, path, mask(set(order) - fold), mask(fold), {}) for fold in folds]


def mask(rows):
    bits = bytearray(max(rows) // 8 + 1)
    for row in rows:
        bits[row >> 3] |= 1 << (row & 7)
    return bits
