"""`train`: settles the options, and runs the algorithm's learner under the memory guard."""

from .. import memory
from ..errors import option
from ..steps import Status, run
from ..viper import const, expect
from .options import learner, settle

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Progress, Steps
    from ..tree import Tree


def train(table: "Table", algorithm: str = "auto", progress: "Progress" = None, **options: "Any") -> "Tree":
    """Learn a model from `table`. `options.py` lists the options."""
    status = Status()
    return run(steps(status, table, algorithm, **options), status, progress)


def steps(status: Status, table: "Table", algorithm: str = "auto", **given: "Any") -> "Steps":
    if not hasattr(table, "class_counts"):
        raise ValueError("train takes a table: make one with id3.read_csv or id3.Table")
    if not table.store:
        raise ValueError("the table is closed")
    if table.busy:
        raise ValueError("the table is already being trained on; wait for that, or read it again")
    options = settle(algorithm, given)
    expect(table.row_count * len(table.columns) * (options.get("trees", 1) or 100))
    with memory.tidy:
        learn = learner(options["algorithm"], not table.classes)
        if options["class_weight"]:
            from .weights import Weights

            options["weights"] = Weights(table, options["class_weight"])

    def fitted() -> "Steps":
        model = yield from learn(status, table, options)
        if options["max_bytes"]:
            from ..model.prune import fit

            model = yield from fit(model, options["max_bytes"])
        return model

    def once() -> "Steps":
        try:
            table.busy = True
            if not table.store.on_flash:
                return (yield from fitted())
            table.memory = memory.budget(None, table.memory, False)
            with memory.tidy:
                return (yield from fitted())
        finally:
            table.busy = False
            table.store.end()

    def describe() -> "tuple[str, str]":
        if algorithm == "evolve":
            size = table.row_count * (len(table.columns) + 5)
            return "evolve", "its rows alone take %d; 'auto' needs less" % size
        share = 100 * status.done // (status.total or 1)
        return "train", "about %d%% of the model fit; set %s" % (share, option("max_depth"))

    status.result = yield from memory.attempt(table, once, describe)
