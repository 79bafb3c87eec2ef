"""`algorithm="evolve"`: breeds a population of whole trees.

The first generation is the greedy tree, and greedy trees under a random first test. A child is its parent
with one subtree replaced (see `breed`), and those of least cost survive (see `fitness`). The result is the
fittest tree, pruned by errors alone: a test stays if it saves over half its price, or over two errors.
"""

from ..base.random import Random
from ..data.store import Rows
from ..model.prune import Trimmer
from ..viper import const, words
from .breed import Genes, vary
from .express import express
from .fitness import ERROR, Fitness
from .genomes import COST, SIZE, cut_weakest, graft, sketch
from .identifiers import usable

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps
    from ..data.table import Table
    from .genomes import Genome

_GENERATIONS = const(300)
_NO_LIMIT = const(1 << 29)
_SHALLOW = const(3)

# The price of a test is the square root of the rows over this, in errors.
_PREFERENCES = {"size": 4, "accuracy": 6}


def learn(status: "Any", table: "Table", options: "dict[str, Any]") -> "Steps":
    try:
        yield from _evolve(status, table, options)
    except MemoryError:
        if status.result is None:
            raise
        status.result.notes = list(status.result.notes) + ["memory ran out, so this is the best tree so far"]
    return status.result


def _evolve(status: "Any", table: "Table", options: "dict[str, Any]") -> "Steps":
    generations, seconds = options["generations"], options["seconds"]
    if seconds:
        from ..base.stopwatch import Stopwatch

        watch, elapsed, allowed = Stopwatch(), 0, int(seconds * 1000)

    status.begin("training", 0)
    cells = yield from _cells(table)
    evolution = _Evolution(status, table, cells, options)
    yield from evolution.admit(_NO_LIMIT, [])  # the greedy tree, so that there is always a result
    evolution.genes.narrow()

    timed = seconds and not generations
    generations = generations or (_NO_LIMIT if timed else _GENERATIONS)
    status.begin("evolving", allowed if timed else generations)
    status.generation = 0
    for _ in evolution.run(options["population"], generations, options["patience"]):
        if seconds:
            elapsed += watch.lap()
            if elapsed // 1000 >= allowed:
                break
        status.done = elapsed // 1000 if timed else status.generation
        yield
    status.done = status.total
    yield


class _Evolution:
    """The population. Its best tree so far is kept in `status.result`."""

    def __init__(self, status: "Any", table: "Table", cells: bytearray, options: "dict[str, Any]") -> None:
        self.status, self.table = status, table
        columns, self.notes = usable(table)
        self.genes = Genes(table, columns, _price(table, options["prefer"]), Random(options["seed"]))
        self.fitness = Fitness(table, cells, self.genes, options.get("weights"))
        max_depth, max_nodes = options["max_depth"], options["max_nodes"]
        self.most_tests = (max_nodes - 1) >> 1 if max_nodes else _NO_LIMIT
        self.depth = self.most_tests if max_depth is None else min(max_depth, self.most_tests)
        self.genomes: dict[int, Genome] = {}  # by cost, so that copies of one tree cannot take over
        self.least_cost = _NO_LIMIT

    def run(self, size: int, generations: int, patience: int) -> "Steps":
        genes, genomes, below = self.genes, self.genomes, self.genes.below
        for number in range(1, size):
            levels = _SHALLOW if number & 1 else _NO_LIMIT
            yield from self.admit(sketch(genes.random(), levels, levels), [])
        stalled = 0
        while self.status.generation < generations and stalled < patience:
            costs = sorted(genomes)
            parents = [genomes[cost] for cost in costs[:size]]
            for cost in costs[size:]:
                del genomes[cost]
            count = len(parents)
            for _ in range(size):
                parent = parents[min(below(count), below(count))]  # the fitter of two
                plan, path = vary(parent, parents[below(count)], genes)
                yield from self.admit(plan, path)
            stalled = 0 if self.least_cost < costs[0] else stalled + 1
            self.status.generation += 1
            yield

    def admit(self, plan: "Any", path: "Any") -> "Steps":
        """Add the tree that has `plan` at the end of `path`."""
        genome = graft(path, (yield from self.fitness.develop(plan, path, self.depth)))
        while genome[SIZE] > self.most_tests:
            genome = cut_weakest(genome)
            yield
        self.genomes[genome[COST]] = genome  # the newer of two equals stays, so a plateau can be crossed
        if genome[COST] < self.least_cost:
            self.least_cost = genome[COST]
            self._publish((yield from express(self.table, self.fitness, genome)))
        yield

    def _publish(self, tree: "Any") -> None:
        # Entropy has guided the search. What stays must earn its place in errors alone.
        trimmer, per_branch = Trimmer(tree), min(self.genes.price >> 2, ERROR)
        for node, errors in enumerate(trimmer.errors):
            trimmer.errors[node] = errors * ERROR
        cost = trimmer.settle(trimmer.errors, words(tree.node_count), per_branch)[0]
        tree = trimmer.rebuild()
        tree.notes = self.notes
        rows, errors = self.table.row_count, (cost - per_branch * (tree.node_count - 1)) // ERROR
        status = self.status
        status.result, status.nodes, status.accuracy = tree, tree.node_count, 1000 * (rows - errors) // rows


def _price(table: "Table", prefer: str) -> int:
    """Return the price of a simple test. Chance gains grow as the root of the rows, so it does too."""
    square, root = table.row_count * ERROR * ERROR, 0
    for bit in range(15, -1, -1):
        if (root + (1 << bit)) ** 2 <= square:
            root += 1 << bit
    # With many small classes, telling two of them apart must still pay.
    return min(root, ERROR * table.row_count // len(table.classes)) // _PREFERENCES[prefer]


def _cells(table: "Table") -> "Steps":
    """Return the rows in RAM: thousands of passes over flash would take hours."""
    if isinstance(table.store, Rows):
        return table.store.cells
    cells, file = bytearray(table.row_count * table.store.width), table.store.file
    file.seek(0)
    for start in range(0, len(cells), 4096):
        part = memoryview(cells)[start : start + 4096]
        if file.readinto(part) != len(part):
            raise OSError(5, "the table's scratch file cannot be read")
        yield
    return cells
