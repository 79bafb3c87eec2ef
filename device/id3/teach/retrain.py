"""Trains on a sample log. It is apart from `learner`, so that predicting loads no reader or grower."""

import gc

from ..data.table import Table
from ..learn.training import train
from ..viper import const
from .tally import WORDS

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..steps import Progress
    from ..tree import Tree
    from .log import Log

# A program that has run for long may have free RAM only in small pieces. Any budget gives the same tree.
_SMALL_BUDGET = const(8192)


def retrain(log: "Log", label_name: str, progress: "Progress", options: "dict[str, Any]") -> "Tree":
    if not sum(log.tally.counts):
        raise ValueError("there are no samples to learn from: teach some first")
    if "memory" not in options:
        try:
            return _train(log, label_name, progress, **options)
        except MemoryError:
            options["memory"] = _SMALL_BUDGET
    return _train(log, label_name, progress, **options)


def _train(
    log: "Log", label_name: str, progress: "Progress", memory: "int | None" = None, **options: "Any"
) -> "Tree":
    if hasattr(gc, "mem_free"):
        gc.collect()  # or what training keeps would be scattered among the garbage
    # Declared, so that a reading which happened to rise as it was taught is not taken for a row number.
    numeric = [index for index, kind in enumerate(log.tally.kinds) if kind != WORDS]
    words = [index for index, kind in enumerate(log.tally.kinds) if kind == WORDS]
    rows = (row + [label] for _, _, (row, label) in log.kept())
    names = log.features + [label_name]
    with Table(names, rows, progress, numeric=numeric, categorical=words, memory=memory) as table:
        model = train(table, progress=progress, **options)
    lost = sum(log.tally.counts) - table.row_count
    if lost > 0:
        model.notes = list(model.notes) + ["damaged samples left out: %d" % lost]
    return model
