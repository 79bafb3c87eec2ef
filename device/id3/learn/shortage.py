"""What training does once memory has run out: makes way, and failing that says what would fit."""

from ..base.errors import option
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status
    from ..data.table import Table

_WORTH_MOVING = const(8192)  # bytes: the code for rows on flash takes some too
_BUFFERS = const(12_000)  # bytes, at their least, besides the histogram
_FEW_BINS = const(16)


def move_to_flash(table: "Table") -> None:
    """Free the RAM that a table's rows take, so that a heap which held them does no worse than a smaller."""
    rows = table.store
    if table.row_count * (rows.width + 4) < _WORTH_MOVING:
        return
    from ..data.blocks import Blocks

    blocks = None
    try:
        blocks = Blocks(rows.width, table.row_count)
        blocks.file.write(rows.cells)
        blocks.file.seek(0)
    except OSError:  # flash is full too; smaller buffers may yet do
        if blocks:
            blocks.close()
        return
    table.store = blocks
    rows.close()


def advice(status: "Status", table: "Table", options: "dict[str, Any]") -> "tuple[str, str]":
    """Return the job and the remedy for `memory.shortage`, from how far the last attempt came."""
    if options["algorithm"] == "evolve":
        size = table.row_count * (len(table.columns) + 5)
        return "evolve", "its rows alone take %d; %s needs less" % (size, option("algorithm", "auto"))
    nodes, branches, trees = status.grown
    if nodes < 2 * branches:
        histogram = 4 * max(table.sizes) * (len(table.classes) or 3)
        cause = "the search takes about %d, in large pieces; " % (_BUFFERS + histogram)
        if histogram > _BUFFERS and max([column.levels for column in table.columns]) == max(table.sizes) - 1:
            return "train", cause + "reading with %s makes it less" % option("bins", _FEW_BINS)
        return "train", cause + "train sooner after a reset, or with more heap"
    if options["algorithm"] == "boost":  # a third of the nodes, since fitting them to a size takes copies
        smaller = option("max_bytes", nodes // 3)
    elif trees > 2:
        smaller = option("trees", (trees - 1) // 2)
    else:  # the greatest depth at which even full trees take half of what there was room for
        depth, size, copies = 1, 1 + branches + branches**2, options.get("trees") or 1
        while 2 * size * copies <= nodes:
            depth += 1
            size += branches ** (depth + 1)
        smaller = option("max_depth", depth)
    return "train", "the model outgrew it at about %d nodes; %s would fit" % (nodes, smaller)
