"""Helpers for the device suite, which runs without pytest on a board."""

import gc
import sys

ON_BOARD = sys.implementation.name == "micropython"


class raises:
    """`with raises(ValueError, "text"):` passes only if that error is raised and says the text."""

    def __init__(self, kind, text=""):
        self.kind = kind
        self.text = text

    def __enter__(self):
        return self

    def __exit__(self, kind, error, _):
        assert kind is not None, "nothing was raised; expected " + self.text
        if not issubclass(kind, self.kind):
            return False
        assert self.text in str(error), str(error)
        self.error = error
        return True


class Skipped(Exception):
    """Carries a skip from the board to pytest."""


def skip(reason):
    if ON_BOARD:
        raise Skipped(reason)
    import pytest

    pytest.skip(reason)


def needs_heap(size):
    """Skip a test whose own rows, with the code loaded so far, would not fit a small board."""
    gc.collect()
    if ON_BOARD and gc.mem_free() < size:
        skip("needs %d bytes of heap" % size)


def dataset(name):
    if ON_BOARD:
        return name + ".csv"
    from id3host.shipped import datasets

    return str(datasets()[name])


def write(name, data):
    with open(name, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return name
