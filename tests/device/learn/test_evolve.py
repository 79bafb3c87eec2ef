"""algorithm="evolve", on generated tables whose right answers are known."""

import math
import time

from support import dataset, raises

import id3
from id3.base.random import Random
from id3.data.store import Rows
from id3.learn import genomes as _genomes
from id3.learn.breed import Genes
from id3.learn.fitness import ERROR, Fitness
from id3.model import nodes
from id3.model.rows import encode, path

BRIEF = {"generations": 4, "population": 6}


def evolve(table, **options):
    return id3.train(table, algorithm="evolve", **options)


def table_of(rows, **options):
    return id3.Table(["c%d" % index for index in range(len(rows[0]))], rows, **options)


def mixed_rows(seed, count=70):
    """Numbers, few and many categories, and gaps in each, under a noisy rule."""
    below, rows = Random(seed).below, []
    for _ in range(count):
        row = [below(40) / 4 - 3, below(3), "w%d" % below(3), "v%d" % below(11)]
        label = (row[0] > 1) + (row[2] == "w1") + (row[3] in ("v1", "v4", "v7", "v8"))
        row = [value if below(9) else None for value in row]
        rows.append(row + [3 if row[seed % 4] is None else label if below(12) else below(3)])
    return rows


def interaction_rows():
    """True if the first two columns agree or the fourth is "a": neither of the two helps alone."""
    return [
        [a, b, c, d, e, a == b or d == "a"]
        for a in "abc"
        for b in "abc"
        for c in "ab"
        for d in "abcd"
        for e in "abc"
    ]


def depth_of(tree):
    return max([depth for _, depth, _, _ in nodes.walk(tree)])


def watched(table, **options):
    """Return the tree, and (generation, done, total, accuracy, nodes) at each report."""
    reports = []

    def progress(status):
        if status.stage == "evolving":
            report = status.generation, status.done, status.total, status.accuracy, status.nodes
            if not reports or report != reports[-1]:
                reports.append(report)

    return evolve(table, progress=progress, **options), reports


def test_it_finds_the_smallest_tree_for_columns_that_only_work_together():
    rows = interaction_rows()
    Random(0).shuffle(rows)
    table = table_of(rows[:110])
    tree = evolve(table, patience=15)
    assert id3.evaluate(tree, rows).wrong == 0
    assert tree.node_count == 13 < id3.train(table, algorithm="cart").node_count
    assert tree.algorithm == "evolve"


def test_raw_rows_reach_the_nodes_that_counted_them():
    kinds = set()
    for seed in range(8):
        rows = mixed_rows(seed)
        table = table_of(rows, bins=6 if seed == 7 else None)
        tree, reports = watched(table, seed=seed, prefer="accuracy", **BRIEF)
        tree = id3.from_bytes(tree.to_bytes())  # which also checks that it is sound
        reached = {}
        for row in rows:
            leaf = path(tree, encode(tree, row[:-1]))[-1].index
            reached.setdefault(leaf, []).append(tree.labels.index(row[-1]))
        for node, _, _, _ in nodes.walk(tree):
            kinds.add(node.kind)
            if not node.kind:
                labels = reached[node.index]
                assert node.counts == [(label, labels.count(label)) for label in sorted(set(labels))]
                assert labels.count(node.label_index) == max([count for _, count in node.counts])
        accuracy = 1000 * id3.evaluate(tree, rows).correct // len(rows)
        assert reports[-1][3:] == (accuracy, tree.node_count)
    assert kinds == {nodes.LEAF, nodes.THRESHOLD, nodes.EQUALS, nodes.SUBSET}


def test_a_changed_subtree_costs_what_counting_every_row_gives():
    rows = mixed_rows(1)
    table = table_of(rows)
    genes = Genes(table, range(4), 8, Random(0))
    fitness = Fitness(table, table.store.cells, genes)
    cells = [table.store.cells[at : at + 5] for at in range(0, 5 * len(rows), 5)]

    def develop(plan, path):
        steps = fitness.develop(plan, path, 99)
        try:
            while True:
                next(steps)
        except StopIteration as stop:
            return _genomes.graft(path, stop.value)

    genome = develop(3, [])
    for _ in range(15):
        node, path = _genomes.find(genome, genes.below(2 * genome[_genomes.SIZE] + 1), 1)
        genome = develop(_genomes.sketch(genes.random(), node, 1), path)
        cost, stack = 0, [(genome, cells)]
        while stack:
            node, here = stack.pop()
            if node[_genomes.SIZE]:
                column, members, price = node[_genomes.TEST]
                members = int.from_bytes(members, "little")
                for side, answer in ((_genomes.YES, 1), (_genomes.NO, 0)):
                    stack.append((node[side], [row for row in here if members >> row[column] & 1 == answer]))
                cost += price
            else:
                labels = [row[-1] for row in here]
                counts = [labels.count(label) for label in set(labels)]
                bits = sum([count * math.log(len(here) / count, 2) for count in counts])
                cost += ERROR * (len(here) - max(counts) + bits / 2)
        assert genome[_genomes.SIZE] > 2
        assert abs(cost - genome[_genomes.COST]) <= genome[_genomes.SIZE] + 1  # each leaf rounds


def test_the_limits_on_size_hold():
    table = table_of(mixed_rows(2))
    free = evolve(table, **BRIEF)
    assert free.node_count > 8 and depth_of(free) > 2
    for most, expected in ((1, 1), (2, 1), (3, 3), (8, 7)):
        assert evolve(table, max_nodes=most, **BRIEF).node_count == expected
    for most in range(3):
        assert depth_of(evolve(table, max_depth=most, **BRIEF)) == most


def test_the_seed_alone_decides_the_bytes():
    below = Random(1).below
    rows = [row[:-1] + [below(3)] for row in mixed_rows(3, 400)]  # noise has many near-best trees
    in_ram, on_flash = table_of(rows), table_of(rows, memory=2048)
    assert isinstance(in_ram.store, Rows) and not isinstance(on_flash.store, Rows)
    with on_flash:
        models = [evolve(table, seed=5, **BRIEF).to_bytes() for table in (in_ram, in_ram, on_flash)]
    assert models[0] == models[1] == models[2]
    assert any([evolve(in_ram, seed=seed, **BRIEF).to_bytes() != models[0] for seed in (6, 7)])


def test_each_generation_is_reported():
    _, reports = watched(table_of(mixed_rows(4)), generations=5, population=4)
    assert sorted({report[:3] for report in reports}) == [(number, number, 5) for number in range(6)]


def test_it_stops_when_stalled():
    table = table_of([[number % 2, number % 2] for number in range(20)])
    tree, reports = watched(table, patience=3)
    assert tree.node_count == 3 and reports[-1][:3] == (3, 300, 300)


def test_seconds_bound_a_run_that_nothing_else_would():
    def dawdle(status):
        if status.stage == "evolving":
            assert status.total == 50
            calls.append(status.done)
            time.sleep(0.02)

    calls = []
    tree = evolve(id3.read_csv(dataset("go_out")), seconds=0.05, patience=10**6, progress=dawdle)
    assert len(calls) <= 4 and calls[-1] == 50
    assert id3.evaluate(tree, dataset("go_out")).wrong == 0


def test_ctrl_c_gives_the_best_so_far():
    def interrupt(status):
        if status.stage == "evolving" and status.generation == 2:
            raise KeyboardInterrupt

    table = table_of(mixed_rows(5))
    stopped = evolve(table, population=6, progress=interrupt)
    assert stopped.to_bytes() == evolve(table, population=6, generations=2).to_bytes()


def test_noise_gets_far_fewer_nodes_than_it_takes_to_fit():
    below = Random(0).below
    table = table_of([[below(100), below(100), "v%d" % below(30), below(2)] for _ in range(200)])
    assert 4 * evolve(table, **BRIEF).node_count < id3.train(table, algorithm="cart").node_count


def test_small_classes_keep_their_leaves():
    many = [[10 * label + offset, label] for label in range(100) for offset in range(2)]
    rare = [[number % 97, "fine"] for number in range(800)] + [[200, "fault"]] * 4
    for rows in (many, rare):
        assert id3.evaluate(evolve(table_of(rows, numeric=0), generations=1, population=2), rows).wrong == 0


def test_a_row_number_is_set_aside():
    rows = [[number, number % 5, number >= 20] for number in range(40)]
    tree = evolve(id3.Table(["id", "x", "label"], rows), **BRIEF)
    assert tree.node_count == 1 and "'id' is not used" in tree.notes[0]


def test_tables_with_nothing_to_learn_give_a_leaf():
    for rows in (
        [[1, "a"]],
        [[1, "x", "a"], [2, "y", "a"]],
        [[1, None, "x", "a"], [1, None, "x", "b"], [1, None, "x", "b"]],
    ):
        tree = evolve(table_of(rows), **BRIEF)
        assert tree.node_count == 1 and tree.predict(rows[0][:-1]) == rows[-1][-1]


def test_bad_options_are_named():
    table = id3.read_csv(dataset("go_out"))
    for name, values in (
        ("generations", (0, 2.5, "9", True)),
        ("population", (1, 1001)),
        ("patience", (0, -1)),
        ("seconds", (0, -1, "3", float("nan"), float("inf"))),
        ("prefer", ("speed", [])),
        ("seed", ("x",)),
        ("mutation", (1,)),
    ):
        for value in values:
            with raises(ValueError, name):
                evolve(table, **{name: value})
