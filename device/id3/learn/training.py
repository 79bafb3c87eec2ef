"""`train`: settles the options, and runs the algorithm's learner under the memory guard."""

from ..base import memory
from ..base.steps import Status, run
from ..viper import const, expect
from .options import learner, settle

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Progress, Steps
    from ..data.table import Table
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
    options["given"] = given
    expect(table.row_count * len(table.columns) * (options.get("trees", 1) or 100))
    with memory.tidy.importing(options["algorithm"]):
        learn = learner(options["algorithm"], not table.classes)
        if options["class_weight"]:
            from .weights import Weights

            options["weights"] = Weights(table, options["class_weight"])

    retrying = False

    def once() -> "Steps":
        nonlocal retrying
        try:
            table.busy = True
            if retrying and not table.store.on_flash and options["algorithm"] != "evolve":
                from .shortage import move_to_flash

                move_to_flash(table)
            if table.store.on_flash:
                memory.share_out(table)
                yield
            with memory.tidy.when(table.store.on_flash):
                model = yield from learn(status, table, options)
                if options["max_bytes"] and options["algorithm"] != "boost":  # which sees to that itself
                    from ..model.prune import fit

                    model = yield from fit(model, options["max_bytes"])
                return model
        finally:
            table.busy, retrying = False, True
            table.store.end()

    def describe() -> "tuple[str, str]":
        from .shortage import advice

        return advice(status, table, options)

    status.result = yield from memory.attempt(table, once, describe)
