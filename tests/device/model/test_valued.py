"""Models with numbers at their leaves, and format 2."""

import struct
from array import array
from binascii import crc32

from random_models import boosted, random_model, random_rows, regression
from support import dataset, raises

import id3
from id3.base.keys import key_of
from id3.base.random import Random
from id3.columns import CATEGORY, NUMBER, Column
from id3.model import nodes
from id3.model.compact import Sizer, lean
from id3.model.nodes import EQUALS, THRESHOLD, Builder, Node, first_trees, join, narrow
from id3.model.prune import cap, fit
from id3.model.rows import decide_rows, encode, leaf_rows, outcome, path
from id3.model.save import size
from id3.model.values import Scores, as_quantity


def finished(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def stump(builder, column, kind, operand, label, values, rows=(0, 0)):
    root = builder.leaf(label, [(0, sum(rows))])
    for value, count in zip(values, rows):
        builder.leaf(label, [(0, count)], value)
    builder.split(root, kind, column, operand, root + 1)
    return root


def by_hand(labels, stumps):
    builder, columns = Builder(), [Column("x", NUMBER), Column("sky", CATEGORY, ["sun", "rain", "fog"])]
    roots = [stump(builder, *each) for each in stumps]
    return id3.Tree(columns, "y", labels, "boost", builder.nodes, builder.counts, builder.extras, roots)


def every_kind():
    tree = random_model(2, 30)
    tree.recipe = b"\1\0\xff"
    yield tree
    tree = random_model(3, 12, trees=3, soft=True)
    tree.columns[0].unit = "\u00b5m"
    yield tree
    yield lean(random_model(4, 20, trees=2))
    yield boosted(5)
    yield regression(6)
    yield regression(7, 3)


def test_scores_add_up_to_labels_and_probabilities():
    tree = by_hand(["no", "yes"], [(0, THRESHOLD, key_of(5), 1, (-100, 50)), (1, EQUALS, 2, 1, (75, -25))])
    tree.answer = Scores([100, 0, 25])
    rows = [[1, "sun"], [1, "rain"], [9, "rain"]]
    assert [tree.predict(row) for row in rows] == ["no", "no", "yes"]  # the second is a tie
    for row, chance in zip(rows, (0.26894, 0.5, 0.81757)):  # the logistic function of -1, 0 and 1.5
        assert abs(tree.predict_proba(row)["yes"] - chance) < 1e-4
    assert tree.explain([9, "fog"]).split("\n")[1:] == [
        "x > 5, so add +0.5 for yes",
        "sky != rain, so add -0.25 for yes",
        "The scores are +0 for no, +0.5 for yes, so y = yes",
    ]
    assert "IF x <= 5 THEN add -1 for yes" in tree.rules()
    assert "sky != rain : -0.25 for yes" in str(lean(tree))


def test_a_regression_tree_answers_in_the_label_s_own_units():
    tree = by_hand([], [(0, THRESHOLD, key_of(5), 0, (-16384, 49151), (3, 1))])
    as_quantity(tree, key_of(-12.5), key_of(37.5), 16384)
    assert [tree.predict([x, None]) for x in (1, 9)] == [-12.5, 37.5] and tree.answer.mean == 0
    assert tree.rules() == ["IF x <= 5 THEN y = -12.5 (3 rows)", "IF x > 5 THEN y = 37.5 (1 row)"]
    assert tree.explain([9, None]) == "x > 5, so y = 37.5 (1 row)"
    assert tree.prune(nodes=[0]).predict([9, None]) == 0
    with raises(ValueError, "no probabilities"):
        tree.predict_proba([1, None])


def test_quantities_of_any_size_keep_their_precision():
    for low, high in (
        (0, 1),
        (1e-9, 3e-9),
        (-4e20, 1e21),
        (101000, 101500),
        (16777000, 16777100),
        (7, 7),
        (0, 0),
    ):
        for times, over in (1, 1), (1, 2), (200, 1):
            levels = [-9000 * over // times // 2, 30000 * over // times // 2]
            tree = by_hand([], [(0, THRESHOLD, key_of(5), 0, levels)] * 2)
            as_quantity(tree, key_of(low), key_of(high), 20000, times, over)
            tree = id3.from_bytes(tree.to_bytes())
            for x, level in zip((1, 9), levels):
                expected = low + (high - low) * ((20000 + 2 * level * times / over) / 65535)
                slack = (high - low) * times / 6000 + abs(expected) * 3e-7
                assert abs(tree.predict([x, None]) - expected) <= slack, (low, high, times, over)


def test_format_2_gives_back_the_same_model_in_the_size_foretold():
    for tree in every_kind():
        data = tree.to_bytes()
        loaded = id3.from_bytes(data)
        assert data[4] == 2 and size(tree) == len(data) and loaded.to_bytes() == data
        assert (str(loaded), loaded.rules(), loaded.recipe) == (str(tree), tree.rules(), tree.recipe)
        assert loaded.columns[0].unit == tree.columns[0].unit
        for row in random_rows(tree, 15):
            assert loaded.predict(row) == tree.predict(row)
    plain = random_model(1, 20)
    assert plain.to_bytes()[4] == 1 and size(plain) == len(plain.to_bytes())


def test_a_size_can_be_followed_tree_by_tree():
    sizer, model = Sizer(), None
    for seed in range(4):
        tree = boosted(seed, trees=1)
        sizer.add(tree)
        if model:
            join(model, tree)
        else:
            model = tree
        assert sizer.size(model) == len(model.to_bytes())
    assert first_trees(model, 1).rules() == boosted(0, trees=1).rules()


def test_a_lean_model_predicts_the_same():
    for seed in range(8):
        tree = random_model(seed, 14) if seed < 6 else random_model(9, 9, 3, True) if seed < 7 else boosted(1)
        small = id3.from_bytes(lean(tree).to_bytes())
        assert size(small) < size(tree) and small.rules()
        used = narrow(small, nodes.tested(small))
        for row in random_rows(tree, 20):
            assert (
                small.predict(row)
                == tree.predict(row)
                == used.predict([row[at] for at in nodes.tested(small)])
            )
            assert small.explain(row) and max(small.predict_proba(row).values()) <= 1


def test_a_lean_model_names_only_the_categories_that_it_needs():
    tree = by_hand(["no", "yes"], [(1, EQUALS, 2, 1, (75, -25))])
    tree.columns[1].add("RAIN")  # without it, this spelling would be taken for the other
    tree.answer = Scores([100, 0, 0])
    assert lean(tree).columns[1].categories == ["rain", "RAIN"]
    assert [lean(tree).predict([0, sky]) for sky in ("rain", "RAIN", "Rain", "fog")] == [
        "yes",
        "no",
        "yes",
        "no",
    ]


def test_a_batch_agrees_with_single_steps():
    for tree in every_kind():
        rows, cells = random_rows(tree, 20), array("I")
        for row in rows:
            cells.extend(encode(tree, row))
            cells.append(7)  # as a label would be
        width = len(tree.columns) + 1
        assert [outcome(tree, each) for each in decide_rows(tree, cells, width, 20)] == list(
            map(tree.predict, rows)
        )
        for root in tree.roots:
            stops = [path(tree, encode(tree, row), root)[-1].index for row in rows]
            assert list(leaf_rows(tree, cells, width, 20, root)) == stops
        with raises(ValueError, "do not hold 21 rows"):
            decide_rows(tree, cells, width, 21)


def test_a_sum_is_that_of_the_leaves_reached():
    tree = regression(3, 4)
    exponent, step, base = tree.answer.numbers
    for row in random_rows(tree, 20):
        total = sum([path(tree, encode(tree, row), root)[-1].value for root in tree.roots])
        assert abs(tree.predict(row) - (base + step * total) * 10.0**exponent) < 1e-3


def test_a_model_is_fitted_to_its_bytes():
    table = id3.read_csv(dataset("penguins"))
    for tree in id3.train(table, "cart"), id3.train(table, "forest", trees=3), boosted(2, trees=8):
        assert finished(fit(tree, size(tree))) is tree
        whole = size(lean(tree))
        assert finished(fit(tree, whole)).node_count == tree.node_count
        smaller = finished(fit(tree, whole - 25))
        assert whole - 70 < len(smaller.to_bytes()) <= whole - 25
        with raises(ValueError, "max_bytes=40 is too few: the least model takes"):
            finished(fit(tree, 40))


def test_a_capped_regression_tree_keeps_the_test_that_matters():
    builder = Builder()
    for value, rows in (0, 8), (0, 4), (0, 4), (-9000, 2), (-1000, 2), (5000, 2), (5100, 2):
        builder.leaf(0, [(0, rows)], value)
    for node, limit in enumerate((5, 2, 8)):
        builder.split(node, THRESHOLD, 0, key_of(limit), 2 * node + 1)
    tree = id3.Tree([Column("x", NUMBER)], "y", [], "cart", builder.nodes, builder.counts, builder.extras)
    as_quantity(tree, key_of(0), key_of(65535), 10000)
    capped = finished(cap(tree, 5))
    assert [capped.predict([x]) for x in (1, 3, 6, 9)] == [1000, 9000, 15050, 15050]
    assert Node(capped, 2).rows == 4


def test_damage_to_format_2_under_a_right_checksum_is_refused_or_harmless():
    random, refused = Random(5), 0
    for tree in every_kind():
        data = tree.to_bytes()
        for _ in range(25):
            body = bytearray(data[: -4 - (random.below(9) == 0) * random.below(len(data) - 12)])
            body[6 + random.below(len(body) - 6)] ^= 1 << random.below(8)
            try:
                loaded = id3.from_bytes(bytes(body) + struct.pack("<I", crc32(body)))
            except ValueError as error:
                assert "damaged" in str(error)
                refused += 1
                continue
            for value in None, 3:
                assert loaded.explain([value] * len(loaded.columns))
    assert 30 < refused < 150
