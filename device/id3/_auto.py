"""`algorithm="auto"`: ID3 with its successors' safeguards. docs/algorithms.md gives the reasons."""

from ._grow import Grower
from ._identifiers import usable
from ._search import COST, KIND, THRESHOLD
from ._terms import term
from ._trim import Trimmer
from ._viper import const, micropython, ptr32, words
from .keys import integers
from .tree import NUMBER

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ._steps import Status, Steps
    from .table import Table

KNOBS = dict(split="subset", doubt=0, z=266, L=486, least=2, multi=1, price=0)


class _CautiousGrower(Grower):
    """Gives up on a branch after a few thresholds in a row that cost more bits than they save."""

    def __init__(self, table: "Table", columns: "Any", gini: bool, split: str, max_depth: "int | None") -> None:
        least = min([KNOBS["least"]] + [count for count in table.class_counts if count])
        super().__init__(table, columns, gini, split, max_depth, least, self.gap)
        self.gini = gini
        self.debts: dict[int, tuple[int, int]] = {}

    def gap(self, column: int, below: int, above: int) -> int:
        """Return how much of its column's range a threshold's gap takes, in 65,536ths."""
        table = self.table
        if not below or not above or table.lows[column] is None:
            return 1 << 16  # nothing lies between two categories
        extent = table.columns[column]
        keys, _ = integers(table.highs[column][below - 1], table.lows[column][above - 1], extent.low, extent.high)
        return ((keys[1] - keys[0]) << 16) // (keys[3] - keys[2])

    def accept(self, node: int) -> bool:
        search = self.search
        if self.gini or search.state[KIND] != THRESHOLD:
            return True
        return search.surplus() >= 0


def auto_steps(
    status: "Status", table: "Table", gini: bool, split: "str | None", max_depth: "int | None", max_nodes: "int | None"
) -> "Steps":
    columns, notes = usable(table)
    splits = [split or KNOBS["split"]]
    if not split and KNOBS["multi"] and any([table.lows[index] is None and table.sizes[index] > 3 for index in columns]):
        splits.append("multiway")
    status.begin("training", table.row_count * len(splits))
    best = None
    for split in splits:
        grower = _CautiousGrower(table, columns, gini, split, max_depth)
        yield from grower.grow(status)
        tree, estimate = _pruned(grower.tree("auto"))
        yield
        if max_nodes and tree.node_count > max_nodes:
            from ._cap import cap

            tree, estimate = _pruned((yield from cap(tree, max_nodes)))
        if not best or estimate < best[0]:
            best = estimate, tree
    best[1].notes = notes
    return best[1]


def _pruned(tree: "Any") -> "Any":
    trimmer = Trimmer(tree)
    _expect_errors(trimmer.errors, trimmer.rows, len(trimmer.rows), KNOBS["z"], KNOBS["L"])
    estimate = trimmer.settle(trimmer.errors, words(tree.node_count), KNOBS["price"])[0]
    return trimmer.rebuild(), estimate


@micropython.viper
def _expect_errors(errors: ptr32, rows: ptr32, count: int, z: int, L: int):
    """Replace each node's training errors by the upper confidence limit on them, in 256ths."""
    zz = z * z >> 8
    for node in range(count):
        size = rows[node]
        wrong = errors[node]
        if not size:
            continue
        if not wrong:
            errors[node] = L if size > 4096 else (L * size << 8) // ((size << 8) + (L >> 1) + (L * L >> 8) // (12 * size))
            continue
        halves = 2 * wrong + 1
        variance = ((halves * (1024 - (halves << 9) // size) >> 3) + (zz >> 2)) << 4
        root = 0
        bit = 1 << 15
        while bit:
            if (root + bit) * (root + bit) <= variance:
                root += bit
            bit >>= 1
        upper = (halves << 7) + (zz >> 1) + (z * root >> 6)
        errors[node] = upper - (upper // size if size > 4096 else upper * zz // ((size << 8) + zz))
