"""The same text and options give the same model bytes in CPython and on the board."""

from pathlib import Path

import pytest
import training_job

from id3host.shipped import datasets

OPTIONS = [
    {"algorithm": "id3"},
    {"algorithm": "auto"},
    {"algorithm": "cart", "max_depth": 4},
    {"algorithm": "id3", "split": "binary", "max_nodes": 9},
    {"algorithm": "id3", "split": "subset", "criterion": "gini"},
    {"algorithm": "id3", "bins": 8, "undecided": "random", "seed": 3, "prune": 2},
    {"algorithm": "forest", "trees": 3, "seed": 1 << 40},
]


@pytest.mark.parametrize("name", ["play_tennis", "iris", "penguins", "vote", "occupancy"])
def test_models_are_identical(board, request, tmp_path, name):
    source = datasets().get(name) or request.getfixturevalue("shared") / "datasets" / f"{name}.csv"
    path = tmp_path / "same.csv"
    path.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[:501]))
    board.restart()
    board.add_module(Path(training_job.__file__))
    board.upload(path.read_bytes(), path.name)
    for options in OPTIONS:
        expected = training_job.model_bytes(str(path), **options)
        assert board.call("training_job.model_bytes", path.name, **options) == expected, options
