"""What `auto` and `forest` make of the small tables that teaching by hand gives."""

from support import dataset

import id3
from id3.base.random import Random
from id3.model.nodes import walk


def test_a_label_taught_between_two_others_is_kept():
    for samples in range(1, 14):
        rows = [
            [base + n / 4, label]
            for base, label in ((10, "bad"), (20, "ok"), (30, "bad"))
            for n in range(samples)
        ]
        tree = id3.train(id3.Table(["x", "y"], rows, numeric="x"))
        assert [tree.predict([x]) for x in (11, 21, 31)] == ["bad", "ok", "bad"], samples


def test_a_label_taught_twice_is_kept_among_many_rows():
    rows = [[n % 50, "low"] for n in range(100)] + [[100, "bad"], [102, "bad"], [110, "ok"], [112, "ok"]]
    tree = id3.train(id3.Table(["x", "y"], rows + [[120, "bad"], [122, "bad"]], numeric="x"))
    assert [tree.predict([x]) for x in (5, 101, 111, 121)] == ["low", "bad", "ok", "bad"]


def test_auto_is_as_good_as_id3_on_a_dozen_rows():
    with open(dataset("play_tennis")) as file:
        names, *rows = [line.strip().split(",") for line in file]
    right = {"auto": 0, "id3": 0}
    for at, row in enumerate(rows):
        for algorithm in right:
            tree = id3.train(id3.Table(names, rows[:at] + rows[at + 1 :]), algorithm)
            right[algorithm] += tree.predict(row[:-1]) == row[-1]
    assert right["auto"] >= right["id3"] > 9


def test_the_trees_of_a_forest_on_two_columns_differ():
    below = Random(0).below
    rows = [[x, z, x + z + below(3) > 6] for x, z in [(below(6), below(6)) for _ in range(80)]]
    forest = id3.train(id3.Table(["x", "z", "y"], rows), "forest")
    shapes = {
        str([(node.column_index, node.operand) for node, _, _, _ in walk(forest, root)])
        for root in forest.roots
    }
    assert len(shapes) > 7


def test_a_number_taught_at_a_few_points_is_answered_there():
    for rows in ([[100, 0.5], [2000, 50], [4000, 100]], [[10, 1.5], [12, 1.5], [20, 9.5], [30, 1.5]]):
        tree = id3.train(id3.Table(["x", "y"], rows))
        assert max([abs(tree.predict([x]) - y) for x, y in rows]) < 0.02


def test_large_codes_taught_once_each_stay_apart():
    rows = [[0x18FEF100 + n, "tag%d" % n] for n in range(8)]
    tree = id3.train(id3.Table(["code", "y"], rows))
    assert [tree.predict(row[:1]) for row in rows] == [row[1] for row in rows]
