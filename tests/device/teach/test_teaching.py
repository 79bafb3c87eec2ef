"""Measures, printed forms, column files and pruning."""

from support import dataset, raises, write

import id3


def tennis():
    table = id3.read_csv(dataset("play_tennis"))
    return table, id3.train(table, "id3")


def test_entropy_and_gini():
    for counts, bits in (([5], 0), ([4, 4], 1), ([4, 3, 5], 1.55459), ([1, 7], 0.54356), ([0, 0], 0)):
        assert abs(id3.entropy(counts) - bits) < 1e-5
    assert abs(id3.gini([2, 2, 1]) - 0.64) < 1e-6
    with raises(ValueError, "negative"):
        id3.entropy([1, -1])


def test_gains_are_mitchells():
    table, tree = tennis()
    for node, expected in (
        (0, [("Outlook", 0.246), ("Humidity", 0.151), ("Wind", 0.048), ("Temperature", 0.029)]),
        (1, [("Humidity", 0.970), ("Temperature", 0.570), ("Wind", 0.019), ("Outlook", 0)]),
    ):
        gains = id3.gains(table, tree, node)
        assert [name for name, _ in gains] == [name for name, _ in expected]
        assert all([abs(ours[1] - book[1]) < 0.0015 for ours, book in zip(gains, expected)])
    assert str(id3.gains(table)).split("\n")[:2] == [
        "Gains at node 0: 14 rows, entropy 0.9403",
        "Outlook      0.2467",
    ]
    with raises(ValueError, "no node 8"):
        id3.gains(table, tree, 8)


def test_rules_merge_conditions_on_one_column():
    rows = [[x, "in" if 3 <= x <= 5 else "out"] for x in range(1, 10)]
    assert id3.train(id3.Table(["x", "y"], rows), "id3").rules() == [
        "IF x <= 2.5 THEN y = out (2 of 2 rows)",
        "IF 2.5 < x <= 5.5 THEN y = in (3 of 3 rows)",
        "IF x > 5.5 THEN y = out (4 of 4 rows)",
    ]
    rows = [[odor, "E" if odor in "al" else "P"] for odor in "aaallfpcym"]
    tree = id3.train(id3.Table(["odor", "y"], rows), "id3", split="binary")
    assert tree.text("indented") == "odor == a\n   E\n   odor == l\n      E\n      P"
    assert tree.rules()[2] == "IF odor not in {a, l} THEN y = P (5 of 5 rows)"


def test_numbered_nodes_and_zero_one_columns():
    tree = id3.train(id3.Table(["XB", "Class"], [[1, 0], [0, 1]]), "id3")
    assert str(tree) == "XB = 0 : 1\nXB = 1 : 0"
    assert tree.text(numbered=True) == "[0] root\n[1] XB = 0 : 1\n[2] XB = 1 : 0"


def test_column_files_keep_their_codes():
    files = [write("sky.txt", "2\r\n0\r\n2\r\n1\r\n\r\n"), write("wind.txt", "0\n0\n1\n1")]
    output = write("play.txt", "1\n0\n1\n0\n")
    table = id3.read_columns(files, output, levels=[["rain", "cloud", "sun"], None], labels=["no", "yes"])
    tree = id3.from_bytes(id3.train(table, "id3").to_bytes())
    assert str(tree) == "sky = rain : no\nsky = cloud : no\nsky = sun : yes"
    assert (tree.labels, tree.predict([2, 0]), tree.predict(["sun", 0])) == (["no", "yes"], "yes", "yes")
    assert id3.train(id3.read_columns(files, output), "id3").predict([2, 0]) == 1
    for text, cause in (
        ("0\n1\n", "2 values, but"),
        ("0\n\n1\n1\n", "line 2: an empty"),
        ("0\nx\n", "line 2"),
    ):
        with raises(ValueError, cause):
            id3.read_columns([write("bad.txt", text)], output)


def test_pruning_named_and_random_nodes():
    _, tree = tennis()
    pruned = tree.prune(nodes=[1])
    assert str(pruned).split("\n")[:2] == ["Outlook = Sunny : No", "Outlook = Overcast : Yes"]
    assert (pruned.node_count, tree.node_count) == (6, 8)
    assert tree.prune(0).to_bytes() == tree.to_bytes()
    assert {tuple(tree.prune(1, seed=seed).pruned) for seed in range(12)} == {(1,), (3,)}
    assert tree.prune(2).pruned == [1, 3]
    stump = tree.prune(99)
    assert str(stump) == "Yes" and "only 3 nodes" in stump.notes[0]
    with raises(ValueError, "not an inner node"):
        tree.prune(nodes=[2])


def test_pruning_against_a_validation_set():
    _, tree = tennis()
    rows = [
        ["Sunny", "Hot", "Normal", "Weak", "No"],  # against the test under Sunny
        ["Rain", "Hot", "High", "Strong", "No"],  # for the test under Rain
    ]
    assert tree.prune(validation=rows).pruned == [1]
    assert all([tree.prune(1, rows, tries=20, seed=seed).pruned == [1] for seed in range(4)])
    assert tree.prune(validation=dataset("play_tennis")).pruned == []
