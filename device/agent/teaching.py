"""The board's side of `id3 teach`: one Learner, and the user's function that reads the sensor."""

import os

import id3
from id3.teach.values import in_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_read: "Any" = None
_learner: "Any" = None


def find(home: str, module: str, function: str) -> "list[str] | None":
    """Import the function and try it. Return its readings' names, if they have any."""
    global _read
    os.chdir(home)  # where the user's program expects to be
    _read = getattr(__import__(module, None, None, [function]), function)
    row = _read()
    return sorted(row) if isinstance(row, dict) else None


def begin(path: str, features: "list[str] | None") -> "list[str]":
    global _learner
    _learner = id3.Learner(path, features)
    return _learner.features


def _shown(row: "Any") -> str:
    values = in_order(row, _learner.features)
    return " ".join(["%s=%s" % pair for pair in zip(_learner.features, values)])


def teach(label: "str | int") -> str:
    row = _read()
    _learner.teach(row, label)
    return _shown(row)


def predict() -> "tuple[str, Any]":
    row = _read()
    return _shown(row), _learner.predict(row)


def train() -> "tuple[int, list[str]]":
    model = _learner.train()
    return model.node_count, list(model.notes)


def undo() -> "Any":
    sample = _learner.undo()
    return sample and sample[1]


def forget(label: "str | int") -> int:
    return _learner.forget(label)


def counts() -> dict:
    return _learner.counts()
