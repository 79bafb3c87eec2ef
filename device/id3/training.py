"""`train`: checks the options, and sets the grower to work as each algorithm asks."""

from . import _memory
from ._grow import SPLITS, Grower
from ._steps import Status, run
from ._viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ._steps import Progress, Steps
    from .table import Table
    from .tree import Tree

ALGORITHMS = ("auto", "id3", "cart", "forest", "evolve")


def train(table: "Table", algorithm: str = "auto", progress: "Progress" = None, **options: "Any") -> "Tree":
    """Learn a model from `table`. The options are those of `steps`."""
    status = Status()
    return run(steps(status, table, algorithm, **options), status, progress)


def steps(
    status: Status,
    table: "Table",
    algorithm: str = "auto",
    criterion: "str | None" = None,
    split: "str | None" = None,
    max_depth: "int | None" = None,
    max_nodes: "int | None" = None,
    trees: "int | None" = None,
    seed: int = 0,
    undecided: str = "majority",
    **evolution: "Any",
) -> "Steps":
    if not hasattr(table, "class_counts"):
        raise ValueError("train takes a table: make one with id3.read_csv or id3.Table")
    if not table.store:
        raise ValueError("the table is closed")
    _check_choice("algorithm", algorithm, ALGORITHMS)
    _check_choice("criterion", criterion, (None, "entropy", "gini"))
    _check_choice("split", split, (None,) + tuple(SPLITS))
    _check_choice("undecided", undecided, ("majority", "random"))
    for name, value, least in (("max_depth", max_depth, 0), ("max_nodes", max_nodes, 1), ("trees", trees, 1)):
        if value is not None and not (isinstance(value, int) and value >= least):
            raise ValueError("%s must be a whole number from %d up, not %r" % (name, least, value))
    if trees is not None and algorithm != "forest":
        raise ValueError("trees= needs algorithm='forest'")
    if evolution and algorithm != "evolve":
        raise ValueError("algorithm '%s' has no option %s" % (algorithm, min(evolution)))
    gini = criterion == "gini" or (algorithm == "cart" and not criterion)
    grower = None
    try:
        if algorithm == "auto":
            from ._auto import auto_steps

            tree = yield from auto_steps(status, table, gini, split, max_depth, max_nodes)
        elif algorithm == "forest":
            from ._forest import forest_steps

            tree = yield from forest_steps(
                status, table, gini, split, max_depth, max_nodes, trees or 10, seed
            )
        elif algorithm == "evolve":
            from ._evolve import evolve_steps

            tree = yield from evolve_steps(status, table, max_depth, max_nodes, seed, **evolution)
        else:
            split = split or ("multiway" if algorithm == "id3" else "binary")
            grower = Grower(table, range(len(table.columns)), gini, split, max_depth)
            status.begin("training", table.row_count)
            yield from grower.grow(status)
            tree = grower.tree(algorithm)
            if max_nodes and tree.node_count > max_nodes:
                from ._cap import cap

                tree = yield from cap(tree, max_nodes)
    except MemoryError:
        grown = " (%d nodes fit)" % grower.node_count if grower else ""
        grower = None
        table.store.end()
        raise _memory.shortage("train" + grown, "set max_depth, or read the table with a smaller memory=")
    finally:
        table.store.end()
    if undecided == "random":
        from ._undecided import draw_labels

        draw_labels(tree, seed)
    status.result = tree


def _check_choice(name: str, value: "Any", choices: "tuple[Any, ...]") -> None:
    if value not in choices:
        raise ValueError(
            "%s must be one of %s, not %r" % (name, ", ".join(sorted([c for c in choices if c])), value)
        )
