"""The public names beyond the core, each imported when a program first asks for it."""

from .base.memory import tidy
from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any


def find(name: str) -> "Any":
    """Return `id3.NAME`."""
    with tidy:  # each file opened leaves kilobytes of garbage between its objects
        module = _module_of(name)
        if module:
            return getattr(module, name)
        # MicroPython asks here for the module in `from id3 import columns`, and does not try again.
        try:
            return __import__("id3." + name, None, None, ("",))
        except ImportError as error:
            raise AttributeError("module 'id3' has no attribute '%s' (%s)" % (name, error))


def _module_of(name: str) -> "Any":
    if name == "DataError":
        from .base import errors

        return errors
    if name in ("Table", "read_csv"):
        from .data import table

        return table
    if name == "read_columns":
        from .data import column_files

        return column_files
    if name == "Window":
        from .data import window

        return window
    if name == "train":
        from .learn import training

        return training
    if name in ("read_csv_async", "train_async"):
        from .learn import asynchronous

        return asynchronous
    if name in ("evaluate", "predictions", "precision_recall"):
        from .score import evaluation

        return evaluation
    if name in ("cross_validate", "hold_out", "learning_curve"):
        from .score import validation

        return validation
    if name in ("entropy", "gini"):
        from .score import measures

        return measures
    if name == "trace":
        from .score import tracing

        return tracing
    if name == "gains":
        from .score import gains

        return gains
    if name == "importance":
        from .score import importance

        return importance
    if name == "Learner":
        from .teach import learner

        return learner
    if name == "Panel":
        from .teach import panel

        return panel
    return None
