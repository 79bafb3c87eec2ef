"""`algorithm="forest"`: trees that differ because each node chooses among a few tests drawn at random."""

from ..base.random import Random
from ..viper import const
from .grow import Grower
from .identifiers import usable
from .search import DRAWN, LEAST

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps
    from ..data.table import Table

_LEAST_CELLS = const(8)
_ROWS_A_CELL = const(32)
_TREE_BYTES = const(4096)  # unless `max_bytes` says otherwise
_FORMAT_1_NODE = const(24)  # about how many bytes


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
    budget = options["max_bytes"] or _TREE_BYTES * options["trees"]
    least = _least_leaf(table, options, budget)
    # Trees grown together share their buffers, but `max_nodes` is for each alone.
    together = 1 if options["max_nodes"] else options["trees"]
    forest: Any = None
    for _ in range(options["trees"] // together):
        grower: Any = make(table, columns, options, random=random, cells=cells)
        grower.search.work[DRAWN] = drawn
        grower.search.work[LEAST] = least
        for number in range(together):
            yield from grower.grow(status)
            if not number and together > 1:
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
    if not options["max_bytes"] and forest.node_count * _FORMAT_1_NODE > budget:
        from ..model.prune import fit

        grower = trees = None
        forest = yield from fit(forest, budget)
    return forest


def _least_leaf(table: "Table", options: "dict[str, Any]", budget: int) -> int:
    """A long table would grow far more nodes than the budget could keep, at great cost in time and RAM."""
    least = table.row_count // max(_TREE_BYTES, budget // options["trees"])
    if not table.classes:
        return max(least, 2)
    least = max(1, min(least, min([count for count in table.class_counts if count]) >> 3))
    # Pure leaves would answer alike whatever the weights.
    return max(least, options["weights"].least_leaf()) if "weights" in options else least
