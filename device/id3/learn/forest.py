"""`algorithm="forest"`: trees that differ because each node chooses among a few tests drawn at random."""

from ..random import Random
from ..viper import const
from .grow import Grower
from .identifiers import usable
from .search import DRAWN, LEAST

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Status, Steps

_LEAST_CELLS = const(8)
_ROWS_A_CELL = const(32)


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    columns, notes = usable(table)
    status.begin("training", options["trees"] * table.row_count)
    random = Random(options["seed"])
    cells = max(_LEAST_CELLS, table.row_count // _ROWS_A_CELL)
    drawn, make = 1, Grower
    while drawn * drawn < len(columns) and drawn + 1 < len(columns):  # never all, or trees would be alike
        drawn += 1
    if not table.classes:
        from .regression import Averager as make

        drawn = max(drawn, len(columns) >> 1)
    # Trees grown together share their buffers, but `max_nodes` is for each alone.
    together = 1 if options["max_nodes"] else options["trees"]
    forest = None
    for _ in range(options["trees"] // together):
        grower = make(table, columns, options, random=random, cells=cells)
        grower.search.work[DRAWN] = drawn
        if grower.class_weights:  # pure leaves would answer alike whatever the weights
            grower.search.work[LEAST] = grower.class_weights.least_leaf()
        for number in range(together):
            yield from grower.grow(status)
            if not number:
                grower.expect_trees(together - 1)
        trees = yield from grower.model(short_decimals=False)
        if forest:
            from ..model.nodes import join

            join(forest, trees)
        else:
            forest = trees
            forest.notes = notes
    if not table.classes:
        grower.conclude(forest)
    return forest
