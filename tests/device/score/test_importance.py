from support import dataset, raises

import id3


def tennis(**options):
    return id3.train(id3.read_csv(dataset("play_tennis")), algorithm="id3", **options)


def test_importance_shares_out_the_textbook_gains():
    # 14 rows hold 0.9403 bits each. Outlook removes 0.2467; Humidity and Wind 0.9710 from 5 rows each.
    found = id3.importance(tennis())
    assert [name for name, _ in found] == ["Humidity", "Wind", "Outlook", "Temperature"]
    assert [round(1000 * share) for _, share in found] == [369, 369, 262, 0]


def test_a_lone_leaf_relies_on_no_column():
    assert [share for _, share in id3.importance(tennis(max_depth=0))] == [0, 0, 0, 0]


def test_a_test_that_gains_nothing_has_no_share():
    rows = [[a, b, int(a == b)] for a in "xy" for b in "xy"]
    tree = id3.train(id3.Table(["a", "b", "same"], rows * 3), algorithm="id3")
    assert id3.importance(tree) == [("b", 1), ("a", 0)]


def test_importance_refuses_a_forest_of_shares():
    tree = tennis()
    tree.soft = True
    with raises(ValueError, "row counts"):
        id3.importance(tree)


def test_precision_and_recall_are_none_where_nothing_was_counted():
    sunny = ["Sunny", "Hot", "High", "Weak"]
    score = id3.evaluate(tennis(), [sunny + [answer] for answer in ("No", "No", "No", "Maybe")])
    assert id3.precision_recall(score) == [("No", 0.75, 1), ("Yes", None, None), ("Maybe", None, 0)]


def test_a_model_with_values_or_no_counts_has_importance_too():
    rows = [[row % 5, row // 5 % 2, 10.0 * (row % 5) + 0.5 + row // 5 % 2] for row in range(60)]
    found = id3.importance(id3.train(id3.Table(["big", "small", "y"], rows), algorithm="cart"))
    assert [round(1000 * share) for _, share in found] == [999, 1]  # variances of 200 and 0.25
    table = id3.read_csv(dataset("iris"))
    assert id3.importance(id3.train(table, algorithm="boost"))[0][0].startswith("petal")
