from support import dataset, raises

import id3
from id3.base.random import Random

MITCHELL = """\
Outlook = Sunny :
| Humidity = High : No
| Humidity = Normal : Yes
Outlook = Overcast : Yes
Outlook = Rain :
| Wind = Weak : Yes
| Wind = Strong : No"""


def tennis(**options):
    return id3.train(id3.read_csv(dataset("play_tennis")), **options)


def learn(rows, algorithm="id3", **options):
    names = list("abcdefgh")[: len(rows[0]) - 1] + ["y"]
    return id3.train(id3.Table(names, rows), algorithm, **options)


def test_id3_and_auto_give_mitchells_tree():
    assert str(tennis(algorithm="id3")) == MITCHELL
    tree = tennis()
    assert (tree.algorithm, tree.node_count, str(tree)) == ("auto", 8, MITCHELL)


def test_id3_splits_at_zero_gain():
    for low, high in ((0, 1), ("off", "on"), (-2.5, 7.25)):
        rows = [[low, low, 0], [low, high, 1], [high, low, 1], [high, high, 0]]
        tree = learn(rows)
        assert tree.node_count == 7
        assert id3.evaluate(tree, rows).wrong == 0


def test_one_row_one_class_and_rows_that_cannot_be_told_apart_give_a_leaf():
    for algorithm in ("id3", "cart", "auto"):
        for rows in ([[1, "x"]], [[1, "x"], [2, "x"]], [[1, "x"], [1, "z"], [1, "x"]], [[None, "x"]]):
            tree = learn(rows, algorithm)
            assert (tree.node_count, tree.predict([5]), str(tree)) == (1, "x", "x")


def test_thresholds_are_short_decimals_inside_the_gap():
    for below, above, text in ((4.9, 5.0, "4.95"), (1.8, 3.15, "2.5"), (-3, 1, "-1"), (100, 117, "108.5")):
        assert str(learn([[below, "l"], [above, "r"]])) == "a <= %s : l\na > %s : r" % (text, text)
    for below, above in ((16777216, 16777218), (-1e39, 1e39), (3e38, 1e39), (0, "1e-45")):
        tree = learn([[below, "l"], [above, "r"]])
        assert [tree.predict([below]), tree.predict([above])] == ["l", "r"]


def test_missing_numbers_go_where_they_did_in_training_or_else_to_the_larger_side():
    rows = [[1, "l"], [2, "l"], [3, "l"], [9, "r"]]
    assert learn(rows).predict([None]) == "l"
    tree = learn(rows + [[None, "r"]])
    assert (tree.node_count, tree.predict([None]), tree.predict([float("nan")])) == (3, "r", "r")
    assert str(learn([[5, "known"], [None, "gap"]])) == "a = ? : gap\na != ? : known"


def test_missing_and_unseen_categories_get_the_nodes_majority():
    tree = tennis(algorithm="id3")
    assert tree.predict(["Foggy", "Hot", "High", "Weak"]) == "Yes"
    assert tree.predict(["Sunny", "Hot", None, "Weak"]) == "No"
    assert tree.predict(["Rain", "Hot", "High", "?"]) == "Yes"


def test_a_branch_that_no_row_reached_answers_with_the_majority_or_at_random():
    rows = [["p", "u", 0], ["p", "u", 0], ["p", "v", 1], ["q", "u", 2], ["q", "v", 2], ["q", "w", 2]]
    assert learn(rows).predict(["p", "w"]) == 0
    drawn = [learn(rows, undecided="random", seed=seed).predict(["p", "w"]) for seed in list(range(20)) * 2]
    assert set(drawn) == {0, 1, 2}
    assert drawn[:20] == drawn[20:]


def test_cart_asks_yes_no_questions_and_leaves_keep_every_label():
    rows = [["red", 7, "apple"], ["green", 7, "apple"], ["green", 7, "lime"], ["red", 2, "cherry"]]
    tree = learn(rows + [["red", 1, "cherry"]], "cart")
    assert tree.text("questions") == (
        "Is b <= 4.5?\n   true: cherry 100%\n   false: Is a == red?\n"
        "      true: apple 100%\n      false: apple 50%, lime 50%"
    )
    assert tree.predict_proba(["green", 7]) == {"apple": 0.5, "lime": 0.5}


def test_equal_width_bins_take_raw_numbers():
    rows = [[value, value // 20] for value in range(0, 81, 5)]
    tree = id3.train(id3.Table(["x", "y"], rows, bins=4), "id3")
    assert str(tree) == "x < 20 : 0\n20 <= x < 40 : 1\n40 <= x < 60 : 2\nx >= 60 : 3"
    assert [tree.predict([x]) for x in (-9, 19.99, 20, 59, 999)] == [0, 0, 1, 2, 3]


def test_depth_and_node_limits_hold():
    table = id3.read_csv(dataset("penguins"))
    for algorithm in ("id3", "cart", "auto"):
        assert id3.train(table, algorithm, max_depth=0).node_count == 1
        assert not any([line.startswith("| | ") for line in id3.train(table, algorithm, max_depth=2).lines()])
        for most in (1, 2, 5, 8):
            assert most - 2 <= id3.train(table, algorithm, max_nodes=most).node_count <= most


def test_auto_is_not_fooled_by_a_row_number_a_timestamp_or_a_name():
    random = Random(1)
    readings = [[random.below(10) + 7 * (row // 30), row // 30] for row in range(60)]  # sorted by class
    for name, value in (
        ("k", lambda n: n + 1),
        ("when", lambda n: 1700000000 + 60 * n),
        ("who", "p{}".format),
    ):
        tree = id3.train(id3.Table([name, "x", "y"], [[value(n)] + row for n, row in enumerate(readings)]))
        assert str(tree).startswith("x ") and name not in str(tree)
        assert "'%s' is not used" % name in tree.notes[0]


def test_auto_uses_an_ordered_column_if_told_to_or_if_no_other_helps():
    assert learn([[x, x > 11] for x in range(30)], "auto").predict([20]) is True
    rows = [[x, x % 2, x > 11] for x in range(30)]
    for name, numeric, nodes in (("hours", (), 3), ("id", (), 1), ("id", "id", 3)):
        assert id3.train(id3.Table([name, "z", "y"], rows, numeric=numeric)).node_count == nodes


def test_auto_finds_a_rare_class_and_classes_taught_once():
    rows = [[x * 7 % 50, "usual"] for x in range(300)] + [[90, "rare"], [95, "rare"]]
    assert learn(rows, "auto").predict([92]) == "rare"
    tree = learn([[10, "a"], [20, "b"], [30, "c"]], "auto")
    assert [tree.predict([x]) for x in (10, 20, 30)] == ["a", "b", "c"]


def test_auto_prefers_the_wider_gap():
    rows = [[1, 1, "l"], [4, 2, "l"], [3, 3, "l"], [5, 30, "r"], [8, 31, "r"], [9, 32, "r"]]
    assert str(learn(rows, "auto")).startswith("b <= 16.5")
    for scale, shift in ((-1, 0), (1, -10), (0.001, 0), (1, 100_000)):
        moved = [[a * 1000, b * scale + shift, label] for a, b, label in rows]
        assert str(learn(moved, "auto")).startswith("b <= ")
        assert str(learn([[b, a, label] for a, b, label in moved], "auto")).startswith("a <= ")


def test_auto_takes_a_clean_split_of_few_rows_over_a_column_with_few_values():
    rows = [[x, int(x > 3), "l" if x < 3 else "r"] for x in range(8)]
    assert str(learn([rows[at] for at in (5, 0, 7, 2, 3, 6, 1, 4)], "auto")) == "a <= 2.5 : l\na > 2.5 : r"


def test_auto_learns_an_interaction_but_not_noise():
    random = Random(2)
    points = [[random.below(100), random.below(100)] for _ in range(400)]
    rows = [[x, y, (x < 50) != (y < 50)] for x, y in points]
    assert id3.evaluate(learn(rows[:300], "auto"), rows[300:]).correct >= 90
    assert learn([point + [random.below(2)] for point in points], "auto").node_count == 1


def test_a_forest_is_seeded_and_votes():
    table = id3.read_csv(dataset("iris"))
    forest = id3.train(table, "forest", trees=5, seed=1)
    assert len(forest.roots) == 5
    assert forest.to_bytes() == id3.train(table, "forest", trees=5, seed=1).to_bytes()
    assert forest.to_bytes() != id3.train(table, "forest", trees=5, seed=2).to_bytes()
    assert id3.evaluate(id3.from_bytes(forest.to_bytes()), dataset("iris")).wrong == 0
    assert forest.predict_proba([5.1, 3.5, 1.4, 0.2]) == {"setosa": 1.0}


def test_bad_options_are_named():
    table = id3.Table(["a", "y"], [[1, 1]])
    for options, text in (
        ({"algorithm": "j48"}, "algorithm must be one of "),
        ({"criterion": "mse"}, "criterion"),
        ({"max_depth": -1}, "max_depth"),
        ({"max_nodes": 2.5}, "max_nodes"),
        ({"trees": 3}, "forest"),
        ({"depth": 3}, "no option depth"),
    ):
        with raises(ValueError, text):
            id3.train(table, **options)
    with raises(ValueError, "takes a table"):
        id3.train([[1, 1]])
    table.close()
    with raises(ValueError, "closed"):
        id3.train(table)
