"""Timings on this computer. Rivals take turns, and each gets its best, so kernels are cached by then."""

import os
import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Skipped, heading, show

import id3host
from id3host import shipped

ID3 = (sys.executable, "-m", "id3host")
WITH_PANDAS = """
import pickle, sys, pandas, sklearn.tree
rows = pandas.read_csv(sys.argv[1])
pickle.dumps(sklearn.tree.DecisionTreeClassifier().fit(rows.iloc[:, :-1], rows.iloc[:, -1]))
"""
TEST_ROWS = 20_000


def clocks():
    """Return the wall clock, and the processor time of this process and its children."""
    return time.perf_counter(), time.process_time() + sum(os.times()[2:4])


def race(*actions, repeats=3):
    """Return each action's least wall-clock and processor seconds."""
    laps = [[] for _ in actions]
    for _ in range(repeats):
        for action, times in zip(actions, laps, strict=True):
            before = clocks()
            action()
            times.append([end - start for start, end in zip(before, clocks(), strict=True)])
    return [[min(clock) for clock in zip(*times, strict=True)] for times in laps]


def race_heading(rival):
    heading("", "ours, s", f"{rival}, s", "ratio", "ratio of processor time")


def show_race(name, ours, theirs, repeats=3):
    (wall, processor), (their_wall, their_processor) = race(ours, theirs, repeats=repeats)
    show(name, f"{wall:.3f}", f"{their_wall:.3f}", their_wall / wall, their_processor / processor)


def process(*words):
    # Without cached bytecode, the rival with more source would spend seconds on compiling it.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    return partial(subprocess.run, list(map(str, words)), check=True, capture_output=True, env=variables)


def decimals(rows):
    """Return rows of 20 decimals and their labels, to train on and to test."""
    from sklearn.datasets import make_classification

    X, y = make_classification(rows + TEST_ROWS, 20, n_informative=10, n_classes=3, random_state=0)
    X = X.round(4)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def show_accuracy(ours, theirs, X, y):
    print(f"\nAccuracy on new rows: ours {ours.score(X, y):.1%}, theirs {theirs.score(X, y):.1%}.")


def command(settings):
    """`id3 train` on a large file, the whole process, beside pandas and scikit-learn's tree."""
    import pandas

    X, y, _, _ = decimals(settings.rows)
    with TemporaryDirectory() as folder:
        data = Path(folder, "decimals.csv")
        pandas.DataFrame(X).add_prefix("x").assign(label=y).to_csv(data, index=False)
        race_heading("theirs")
        ours = process(*ID3, "train", data, "-o", data.with_suffix(".id3"))
        show_race(f"{settings.rows:,} rows of 20", ours, process(sys.executable, "-c", WITH_PANDAS, data))


def iris(settings):
    """`id3 train iris`, the whole process, beside the same rivals and an earlier release."""
    with TemporaryDirectory() as folder:
        words = ("train", "iris", "-o", Path(folder, "iris.id3"))
        race_heading("theirs")
        rivals = process(sys.executable, "-c", WITH_PANDAS, shipped.datasets()["iris"])
        show_race("pandas and scikit-learn", process(*ID3, *words), rivals)
        if not settings.earlier:
            raise Skipped("the earlier release, which needs --earlier")
        show_race("earlier release", process(*ID3, *words), process(settings.earlier, *words), repeats=15)


def estimator(settings):
    """`ID3Classifier` on large arrays, beside scikit-learn's tree."""
    from sklearn.tree import DecisionTreeClassifier

    X, y, *test = decimals(settings.rows)
    ours, theirs = id3host.ID3Classifier(), DecisionTreeClassifier(random_state=0)
    race_heading("scikit-learn")
    show_race("fit", partial(ours.fit, X, y), partial(theirs.fit, X, y))
    for method in ("predict", "predict_proba"):
        show_race(method, *(partial(getattr(model, method), X) for model in (ours, theirs)), repeats=5)
    show_accuracy(ours, theirs, *test)


def boost(settings):
    """Boosting on large arrays, beside LightGBM on one thread; both have their defaults."""
    if not find_spec("lightgbm"):
        raise Skipped("needs `pip install lightgbm`")
    from lightgbm import LGBMClassifier

    X, y, *test = decimals(settings.rows)
    ours, theirs = id3host.ID3Classifier("boost"), LGBMClassifier(n_jobs=1, verbose=-1)
    race_heading("LightGBM")
    show_race("fit", partial(ours.fit, X, y), partial(theirs.fit, X, y), repeats=2)
    show_race("predict", partial(ours.predict, X), partial(theirs.predict, X))
    show_accuracy(ours, theirs, *test)


PARTS = (command, iris, estimator, boost)
