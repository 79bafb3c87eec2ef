"""`tree.predictor` answers as `tree.predict` does, and allocates nothing."""

import gc
import struct
import sys
import time

from random_models import as_inputs, boosted, only_thresholds, random_model, random_rows, regression
from support import ON_BOARD, dataset, raises, skip

import id3
from id3.base.keys import ZERO, key_of
from id3.columns import NUMBER, Column
from id3.model import nodes
from id3.model.nodes import THRESHOLD, Builder
from id3.model.predictor import _compile, _walk
from id3.model.routes import _greatest_integer
from id3.tree import Tree


def check(tree, typecode, missing=None, count=60):
    inputs, predict = tree.predictor(typecode, missing)
    answers = set()
    for row in random_rows(tree, count, 1, typecode, typecode == "f" or missing is not None):
        row = [None if value == missing else value for value in row]
        for at, value in enumerate(as_inputs(tree, row, missing)):
            inputs[at] = value
        assert predict() == tree.predict(row), (typecode, missing, row)
        answers.add(predict())
    return answers


def test_every_kind_of_node_agrees_for_every_kind_of_input():
    answers = set()
    for seed in range(10, 16):
        tree = id3.from_bytes(random_model(seed, 30).to_bytes())
        for typecode in "hHif":
            answers |= check(tree, typecode, count=30)
    assert len(answers) == 4


def test_a_named_number_is_missing():
    tree = random_model(3)
    for typecode, missing in ("h", -32768), ("h", -1), ("H", 65535), ("H", 50), ("i", -(1 << 31)), ("f", -1):
        check(tree, typecode, missing)


def test_forests_agree_with_hard_and_soft_votes():
    for soft in False, True:
        tree = random_model(4, 20, trees=4, soft=soft)
        for typecode in "hHif":
            assert len(check(tree, typecode)) > 1


def test_scores_and_numbers_agree():
    varied = 0
    for tree in boosted(1), boosted(2, labels=("no", "yes")), boosted(3, 1), regression(4), regression(5, 3):
        for typecode in "hif":
            varied += len(check(tree, typecode, count=25)) > 1
    assert varied > 8


def test_models_of_thresholds_alone_agree():
    for seed in range(4):
        for tree in random_model(seed, 40), random_model(seed, 15, 4), boosted(seed), regression(seed, 2):
            for typecode in "hHf":
                check(only_thresholds(tree, seed), typecode, count=15)


def narrow_to_tested(tree):
    return nodes.narrow(tree, nodes.tested(tree))


def test_trees_that_each_add_to_one_label_agree():
    answers = set()
    for seed in range(6):  # the third tree of these models has leaves of several labels
        answers |= check(boosted(seed, 2), "h", count=15) | check(
            boosted(seed, 2, ("no", "yes")), "h", -7, 15
        )
        assert len(check(only_thresholds(regression(seed, 6), seed), "h", count=15)) > 1
        assert len(check(regression(seed, 6), "f", count=15)) > 1
        check(narrow_to_tested(only_thresholds(boosted(seed, 2), seed)), "f", count=15)
    assert len(answers) == 3


def test_a_scaled_number_is_an_integer():
    tree = regression(4)
    inputs, predict = tree.predictor("h", scaled=True)
    row = random_rows(tree, 1, 0, "h", False)[0]
    for at, value in enumerate(as_inputs(tree, row)):
        inputs[at] = value
    assert predict() == round(tree.predict(row) * 100) and tree.answer.exponent == -2
    with raises(ValueError, "scaled is for a model of a number"):
        boosted(1).predictor(scaled=True)


def test_a_deep_tree_agrees():
    tree = random_model(5, 600, deep=True)
    assert len(check(tree, "h")) > 1
    assert len(check(tree, "f")) > 1


def test_a_lone_leaf_answers():
    tree = random_model(6, 1)
    assert check(tree, "h", count=3) == check(tree, "f", count=3) == {tree.predict([None] * 8)}


def test_the_extremes_of_a_sensor_are_numbers_not_missing():
    rows = [[65535, "bright"], [60000, "bright"], [0, "dark"], [10, "dark"], [20, "dark"], [None, "dark"]]
    inputs, predict = id3.train(id3.Table(["light", "room"], rows), algorithm="cart").predictor("H")
    inputs[0] = 65535
    assert predict() == "bright"


def test_nan_of_either_sign_is_missing():
    rows = [[1, "low"], [2, "low"], [9, "high"], [None, "high"]]
    inputs, predict = id3.train(id3.Table(["x", "y"], rows), algorithm="cart").predictor("f")
    for pattern in 0x7FC00000, 0xFFC00000:
        inputs[0] = struct.unpack("<f", struct.pack("<I", pattern))[0]
        assert predict() == "high"


def test_integer_limits_are_those_of_float32_rounding():
    for number in 0, 1, -1, 7, -8, 1 << 23, 1 << 24, -(1 << 24), 1 << 26, -(1 << 29), 1 << 30:
        for key in range(key_of(number) - 3, key_of(number) + 4):
            limit = _greatest_integer(key)
            assert key_of(limit) <= key < key_of(limit + 1), key - ZERO


def test_categories_go_in_by_position_and_whole_numbers_as_themselves():
    tree = random_model(0, 1)
    assert [tree.code("colour", name) for name in ("red", " GREEN ", "a", "A")] == [0, 1, 3, 4]
    assert [tree.code("gear", value) for value in ("3", 10, 4.0)] == [3, 10, 4]
    assert [tree.code("mode", value) for value in ("fast", 1)] == [2, 1]
    assert tree.code(1, "pink") == 32767


def test_play_tennis_is_answered_from_codes():
    tree = id3.train(id3.read_csv(dataset("play_tennis")), algorithm="id3")
    inputs, predict = tree.predictor("h")
    inputs[0], inputs[2] = tree.code("Outlook", "Sunny"), tree.code("Humidity", "High")
    assert predict() == "No"
    inputs[2] = tree.code("Humidity", "Normal")
    assert predict() == "Yes"


def test_mistakes_are_named():
    tree = random_model(0, 1)
    for arguments, text in (
        (("d",), "typecode must be"),
        (("H", -1), "from 0 to 65535"),
        (("h", 0.5), "whole number"),
        (("h", 0), "0 is the number for 'red' in column 'colour'"),
    ):
        with raises(ValueError, text):
            tree.predictor(*arguments)
    with raises(ValueError, "no column of categories called 'level'"):
        tree.code("level", 3)
    with raises(ValueError, "not a category"):
        tree.code("colour", None)
    signed = id3.train(id3.Table(["way", "y"], [[-1, "a"], [1, "b"]], categorical=True), algorithm="id3")
    with raises(ValueError, "does not fit in 'H'"):
        signed.predictor("H")


def test_a_threshold_takes_eight_bytes_on_16_bit_inputs():
    tree = id3.train(id3.read_csv(dataset("iris")), algorithm="cart")
    assert len(bytes(_compile(tree, "h", None)[0])) <= 8 * (tree.node_count // 2) + 2


def test_more_links_than_16_bits_hold():
    if ON_BOARD and gc.mem_free() < 4000000:
        skip("needs 4 MB of heap")
    builder, count = Builder(), 16500
    builder.leaf(0, ())
    for step in range(count):
        builder.split(2 * step, THRESHOLD, 0, key_of(step - 8000), 2 * step + 1)
        builder.leaf(step % 3, ())
        builder.leaf(0, ())
    tree = Tree([Column("x", NUMBER)], "y", [5, 6, 7], "cart", builder.nodes, builder.counts, builder.extras)
    inputs, predict = tree.predictor("h")
    for value in -32768, -7999, -1, 0, 8497, 8498, 32767:
        inputs[0] = value
        assert predict() == tree.predict([value])


def test_predict_allocates_nothing():
    if not ON_BOARD:
        skip("only MicroPython can lock its heap")
    import micropython

    recipes = [(random_model, 7, 30), (random_model, 8, 10, 3), (random_model, 9, 10, 3, True)]
    recipes += [(boosted, 1), (boosted, 1, 2), (regression, 2, 6), (regression, 2)]
    native = type(_walk) is not type(check)
    for make, *arguments in recipes:
        tree = make(*arguments)  # one at a time, for a small heap
        for typecode in "hHif" if native else "hH":
            inputs, predict = tree.predictor(typecode, scaled=not tree.labels)
            inputs[0] = 12
            expected = predict()
            micropython.heap_lock()
            try:
                answer = predict()
            finally:
                micropython.heap_unlock()
            assert answer == expected


def test_plain_predict_serves_two_threads_at_once():
    if sys.platform not in ("linux", "darwin", "win32"):
        skip("an emulated board may lack its second core")
    import _thread

    tree = id3.train(id3.Table(["x", "y"], [[1.5, "low"], [8.5, "high"]]), algorithm="cart")
    results = []

    def ask(value):
        results.append({tree.predict([value]) for _ in range(20000)})

    _thread.start_new_thread(ask, (1.5,))
    ask(8.5)
    while len(results) < 2:
        time.sleep(0.01)
    assert {"low"} in results and {"high"} in results
