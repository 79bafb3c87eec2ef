"""`train`: checks the options, and sets the grower to work as each algorithm asks."""

from .. import memory as _memory
from ..steps import Status, run
from ..viper import const
from .grow import SPLITS, Grower

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Progress, Steps
    from ..tree import Tree

ALGORITHMS = ("auto", "id3", "cart", "forest", "evolve")
_SPLITS = (None,) + tuple(SPLITS)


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
    if table.busy:
        raise ValueError("the table is already being trained on; wait for that, or read it again")
    _check_choice("algorithm", algorithm, ALGORITHMS)
    _check_choice("criterion", criterion, (None, "entropy", "gini"))
    _check_choice("split", split, _SPLITS)
    _check_choice("undecided", undecided, ("majority", "random"))
    _check_count("max_depth", max_depth, 0)
    _check_count("max_nodes", max_nodes, 1)
    _check_count("trees", trees, 1)
    if trees is not None and algorithm != "forest":
        raise ValueError("trees= needs algorithm='forest'")
    if evolution and algorithm != "evolve":
        raise ValueError("algorithm '%s' has no option %s" % (algorithm, min(evolution)))
    if algorithm == "evolve" and (criterion or split):
        raise ValueError("algorithm 'evolve' has no option criterion or split")
    gini = criterion == "gini" or (algorithm == "cart" and not criterion)
    tree = None
    while not tree:
        if algorithm == "auto":
            from . import auto as _auto

            work = _auto.auto_steps(status, table, gini, split, max_depth, max_nodes)
        elif algorithm == "forest":
            from . import forest as _forest

            work = _forest.forest_steps(status, table, gini, split, max_depth, max_nodes, trees or 10, seed)
        elif algorithm == "evolve":
            from . import evolve as _evolve

            work = _evolve.evolve_steps(status, table, max_depth, max_nodes, seed, **evolution)
        else:
            work = _plain_steps(status, table, algorithm, gini, split, max_depth, max_nodes)
        threshold = 0
        if table.store.on_flash:  # so memory is short
            table.memory = _memory.budget(None, table.memory, False)
            threshold = _memory.collect_every(_memory.OFTEN)
        table.busy = True
        try:
            tree = yield from work
        except MemoryError:
            work = None  # type: ignore[assignment]
            table.store.end()
            if algorithm == "evolve":
                size = table.row_count * (len(table.columns) + 5)
                raise _memory.shortage("evolve", "its rows alone take %d; 'auto' needs less" % size)
            if not _memory.halve(table):
                share = 100 * status.done // (status.total or 1)
                raise _memory.shortage("train", "about %d%% of the model fit; set max_depth" % share)
        finally:
            table.busy = False
            table.store.end()
            if threshold:
                _memory.collect_every(threshold)
    if undecided == "random":
        from .undecided import draw_labels

        draw_labels(tree, seed)
    status.result = tree


def _plain_steps(
    status: Status,
    table: "Table",
    algorithm: str,
    gini: bool,
    split: "str | None",
    max_depth: "int | None",
    max_nodes: "int | None",
) -> "Steps":
    split = split or ("multiway" if algorithm == "id3" else "binary")
    status.begin("training", table.row_count)
    grower = Grower(table, range(len(table.columns)), gini, split, max_depth)
    yield from grower.grow(status)
    tree = grower.tree(algorithm)
    if max_nodes:
        from ..model.cap import cap

        tree = yield from cap(tree, max_nodes)
    return tree


def _check_count(name: str, value: "Any", least: int) -> None:
    if value is not None and not (isinstance(value, int) and value >= least):
        raise ValueError("%s must be a whole number from %d up, not %r" % (name, least, value))


def _check_choice(name: str, value: "Any", choices: "tuple[Any, ...]") -> None:
    if value not in choices:
        raise ValueError(
            "%s must be one of %s, not %r" % (name, ", ".join(sorted([c for c in choices if c])), value)
        )
