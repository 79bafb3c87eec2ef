"""Measures `algorithm="evolve"`: the figures in docs/evolution.md.

python bench/evolution.py [--board B] [PART...]
"""

import random
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

import click
import reference

import id3
from id3host import shipped
from id3host.board import deploy, open_board
from id3host.cli import Program

JOBS = Path(__file__).with_name("evolution_jobs.py")
SEEDS = (0, 1, 2)
MOST_ROWS = 1000
CATEGORICAL = {"categorical": True}
SETTINGS = {
    "auto": {"algorithm": "auto"},
    "evolve": {"algorithm": "evolve"},
    "accuracy": {"algorithm": "evolve", "prefer": "accuracy"},
    "auto, 15": {"algorithm": "auto", "max_nodes": 15},
    "evolve, 15": {"algorithm": "evolve", "max_nodes": 15},
}


def verdict(met):
    return "met" if met else "MISSED"


def small_sets():
    """Return the reference sets of up to 1,000 training rows, smallest first."""
    rows = {name: reference.row_count(reference.training_file(name)) for name in reference.peers()}
    return sorted((name for name in rows if rows[name] <= MOST_ROWS), key=rows.get)


def scores(split, settings, seeds, board):
    """Return (accuracy, nodes) by setting and seed. A board learns the same trees as CPython, far sooner."""
    keeps = [keep and bytes(keep) for keep in (split.train_keep, split.test_keep)]
    board.upload(split.train.read_bytes(), "train.csv")
    board.upload(split.test.read_bytes(), "test.csv")
    results = board.call(
        "evolution_jobs.score", "train.csv", "test.csv", *keeps, split.options, settings, seeds
    )
    return [[(correct / tested, nodes) for correct, tested, nodes in runs] for runs in results]


def means(pairs):
    return tuple(map(fmean, zip(*pairs, strict=True)))


def print_row(name, pairs):
    print(f"{name:24}" + "".join(f"{accuracy:9.1%} {nodes:5.1f}" for accuracy, nodes in pairs), flush=True)


def beside_auto(board):
    print(f"Held-out accuracy and nodes, the mean of {len(SEEDS)} seeds")
    print(" " * 24 + "".join(f"{name:>15}" for name in SETTINGS))
    rows = []
    for name in small_sets():
        folds = [
            map(means, scores(split, list(SETTINGS.values()), [100 * fold + seed for seed in SEEDS], board))
            for fold, split in enumerate(reference.splits(name))
        ]
        rows.append([means(setting) for setting in zip(*folds, strict=True)])
        print_row(name, rows[-1])
    auto, evolve, accurate, capped_auto, capped = overall = [means(each) for each in zip(*rows, strict=True)]
    print_row("mean", overall)
    for name, ours, theirs, least_gain, most_nodes in (
        ("defaults", evolve, auto, 0, 0.75),
        ('prefer="accuracy"', accurate, auto, 1, 1),
        ("max_nodes=15", capped, capped_auto, 0.7, None),
    ):
        gain, ratio = 100 * (ours[0] - theirs[0]), ours[1] / theirs[1]
        target = f"{least_gain:+} points" + (f" at {most_nodes}" if most_nodes else "")
        met = gain >= least_gain and ratio <= (most_nodes or ratio)
        print(f"{name}: {gain:+.1f} points at {ratio:.2f} of auto's nodes (target {target}: {verdict(met)})")


def monks(board):
    path, chance = reference.DATASETS / "monks1_test.csv", random.Random(0)
    solved = {"auto": 0, "evolve": 0}
    for seed in range(10):
        sample = reference.mask(chance.sample(range(reference.row_count(path)), 124))
        split = reference.Split(path, path, sample, None, CATEGORICAL)
        results = scores(split, [SETTINGS[name] for name in solved], [seed], board)
        for name, [(accuracy, nodes)] in zip(solved, results, strict=True):
            solved[name] += accuracy == 1 and (nodes <= 15 or name == "auto")
    print(
        f"monks1, ten 124-row samples: evolve gets all 432 right within 15 nodes on {solved['evolve']} "
        f"(target 9: {verdict(solved['evolve'] >= 9)}); auto, at any size, on {solved['auto']}"
    )


def _gatree(split, seed):
    """Return accuracy and CPU seconds, with the settings in GATree's README and categories one-hot."""
    import numpy
    import pandas
    from gatree.methods.gatreeclassifier import GATreeClassifier

    def rows(path, keep):
        frame = pandas.read_csv(path, dtype=str if split.options else None)
        return frame[[not keep or row in keep for row in frame.index]]

    train, test = rows(split.train, _kept(split.train_keep)), rows(split.test, _kept(split.test_keep))
    both = pandas.concat([train, test], ignore_index=True)
    features = pandas.get_dummies(both.iloc[:, :-1]).astype(float)
    labels = pandas.Series(pandas.factorize(both.iloc[:, -1])[0])
    model, started = GATreeClassifier(random=numpy.random.RandomState(seed)), time.process_time()
    model.fit(features[: len(train)], labels[: len(train)], population_size=100, max_iter=100)
    taken = time.process_time() - started
    return fmean(model.predict(features[len(train) :]) == labels[len(train) :]), taken


def _kept(mask):
    return mask and {row for row in range(8 * len(mask)) if mask[row >> 3] >> (row & 7) & 1}


def _evolve(split, seed):
    started = time.process_time()
    table = id3.read_csv(split.train, keep=split.train_keep, **split.options)
    tree = id3.train(table, algorithm="evolve", seed=seed)
    taken = time.process_time() - started
    return id3.evaluate(tree, split.test, keep=split.test_keep).accuracy, taken


def _one_split(name):
    """GATree takes minutes a fit, so a set without a test file holds out a third, once."""
    split, *other_folds = reference.splits(name)
    if other_folds:
        rows = set(range(reference.row_count(split.train)))
        held_out = set(random.Random(0).sample(sorted(rows), len(rows) // 3))
        split.train_keep, split.test_keep = reference.mask(rows - held_out), reference.mask(held_out)
    return split


def beside_gatree(_board):
    if not find_spec("gatree"):  # it pins old versions of numpy and pandas, so it is no dependency
        print("GATree: skipped; `pip install gatree` to compare, which takes minutes")
        return
    print(f"{'In CPython':24}{'GATree':>17}{'evolve':>17}")
    rows = []
    for name in small_sets()[:5]:
        split = _one_split(name)
        rows.append([_gatree(split, SEEDS[0]), means(_evolve(split, seed) for seed in SEEDS)])
        print(f"{name:24}" + "".join(f"{a:9.1%} {taken:5.1f} s" for a, taken in rows[-1]), flush=True)
    theirs, ours = (means(each) for each in zip(*rows, strict=True))
    ratio = ours[1] / theirs[1]
    print(
        f"{ours[0]:.1%} against GATree's {theirs[0]:.1%}, in {ratio:.3f} of its time "
        f"(target as accurate in 0.5: {verdict(ours[0] >= theirs[0] and ratio <= 0.5)})"
    )


COMPARISONS = {part.__name__: part for part in (beside_auto, monks, beside_gatree)}


def compare(parts=tuple(COMPARISONS)):
    """Print the accuracy figures."""
    if not reference.DATASETS.is_dir():
        print("evolve: skipped, as it needs the reference data in ../shared")
        return
    with open_board("virtual", heap=16 << 20) as board:
        deploy(board)
        board.add_module(JOBS)
        for name in parts:
            COMPARISONS[name](board)


def bench(board_spec):
    """Print the time that the defaults take on a board, reading included, in a small heap."""
    files = {shipped.DATASETS / "iris.csv": {}, reference.training_file("monks1"): CATEGORICAL}
    with open_board(board_spec) as board:
        deploy(board)
        board.add_module(JOBS)
        free = 64 << (11 if board_spec == "virtual" else 10)  # its words are twice as wide
        for path, reading in files.items():
            if not path.exists():
                print(f"evolve, {path.stem}: skipped, as it needs the reference data in ../shared")
                continue
            board.upload(path.read_bytes(), path.name)
            board.restart()
            taken, generations, code, model = board.call("evolution_jobs.squeezed", path.name, reading, free)
            same = model == id3.train(id3.read_csv(path, **reading), algorithm="evolve").to_bytes()
            print(
                f"evolve, {path.stem}: {taken / 1000:.2f} s for {generations} generations, "
                f"{free >> 10} KB of heap free after {code >> 10} KB of imports, "
                f"{'the same bytes as' if same else 'DIFFERENT from'} CPython's "
                f"(target 30 s on a Pico: {verdict(same and taken <= 30_000)})"
            )


@click.command(cls=Program)
@click.argument("parts", nargs=-1, type=click.Choice([*COMPARISONS, "bench"]))
@click.option("--board", default="virtual", show_default=True, help="Where `bench` runs.")
def main(parts, board):
    parts = parts or [*COMPARISONS, "bench"]
    if comparisons := [part for part in parts if part in COMPARISONS]:
        compare(comparisons)
    if "bench" in parts:
        bench(board)


if __name__ == "__main__":
    main()
