from array import array

from support import dataset, raises, write

import id3
from id3.columns import CATEGORY, Column

SUNNY = ["Sunny", "Hot", "High", "Weak"]


def trained(name, algorithm="id3"):
    return id3.train(id3.read_csv(dataset(name)), algorithm)


def test_rows_may_be_lists_tuples_arrays_dicts_or_text():
    tree = trained("iris")
    row = [6.3, 3.3, 6.0, 2.5]
    named = dict(zip(["sepal_length", "Sepal_Width", "petal_length", "petal_width", "other"], row + [0]))
    for form in (row, tuple(row), array("f", row), named, [" 6.3", "3.3", "6", "25e-1"], [6, 3, 6, 10**50]):
        assert tree.predict(form) == "virginica"
    assert trained("play_tennis").predict([" SUNNY", "hot", "high ", "weak"]) == "No"


def test_bad_rows_are_named():
    tree = trained("iris")
    for row, text in (
        ([1, 2, 3], "3 values, but the model takes 4: sepal_length, sepal_width"),
        ([1, 2, 3, 4, 5], "5 values"),
        ([1, 2, "long", "wide"], "'petal_length' takes numbers, not 'long'"),
        ({"sepal_length": 1}, "no 'sepal_width'"),
        ("1234", "a row is a list"),
        (None, "a row is a list"),
    ):
        with raises(ValueError, text):
            tree.predict(row)


def test_labels_come_back_as_they_went_in():
    labels = [1, "1", -(2**40), "two words"]
    tree = id3.train(id3.Table(["x", "y"], list(enumerate(labels))), "id3")
    for model in (tree, id3.from_bytes(tree.to_bytes())):
        assert repr([model.predict([x]) for x in range(4)]) == repr(labels)
    path = write("ints.csv", "x,y\n1,7\n2,8\n")
    assert id3.train(id3.read_csv(path)).predict([2]) == "8"
    tree = id3.train(id3.read_csv(path, label_type=int))
    assert tree.predict([2]) == 8
    assert id3.evaluate(tree, path).accuracy == 1


def test_numbers_as_categories_match_however_they_are_given():
    tree = id3.train(
        id3.Table(["x", "y"], [[1, "a"], [2.5, "b"], [3.0, "c"], [1, "a"]], categorical="x"), "id3"
    )
    assert tree.columns[0].categories == ["1", "2.5", "3"]
    assert [tree.predict([x]) for x in (True, "2.5", 2.5, 3, 3.0)] == ["a", "b", "b", "c", "c"]


def test_probabilities_and_explanations():
    tree = trained("play_tennis")
    assert tree.predict_proba(SUNNY) == {"No": 1.0}
    shares = tree.predict_proba([None, None, None, None])
    assert abs(shares["Yes"] - 9 / 14) < 1e-6 and abs(shares["No"] - 5 / 14) < 1e-6
    assert tree.explain(SUNNY) == "Outlook = Sunny, Humidity = High, so PlayTennis = No (3 of 3 rows)"
    assert (
        tree.explain(["Fog", "", "", ""])
        == "Outlook = Fog was never seen, so PlayTennis = Yes (9 of 14 rows)"
    )


def test_evaluate_matches_columns_by_name_and_counts_new_labels_as_wrong():
    tree = trained("play_tennis")
    text = "wind;PlayTennis;Day;Humidity;Outlook;Temperature\n"
    text += "Weak;no;1;High;Sunny;Hot\nWeak;Maybe;2;High;Fog;Hot\n"
    seen = []
    score = id3.evaluate(tree, write("test.csv", text), on_row=lambda *pair: seen.append(pair))
    assert (score.correct, score.wrong, score.accuracy) == (1, 1, 0.5)
    assert (score.labels, score.confusion) == (["No", "Yes", "Maybe"], [[1, 0, 0], [0, 0, 0], [0, 1, 0]])
    assert seen == [("No", "No"), ("Yes", "Maybe")]
    assert list(id3.predictions(tree, "test.csv")) == ["No", "Yes"]
    assert id3.evaluate(tree, [SUNNY + ["No"], SUNNY + ["Yes"]], keep=b"\x02").confusion == [[0, 0], [1, 0]]


def test_evaluate_names_what_is_wrong():
    tree = id3.train(id3.Table(["x", "y"], [[1, "a"], [2, "b"]]))
    assert list(id3.predictions(tree, write("a.csv", "x\n2\n1\n"))) == ["b", "a"]
    assert id3.evaluate(tree, write("a.csv", "kind,x\nb,2\n"), label="kind").correct == 1
    for data, text in (
        (write("a.csv", "z,y\n1,a\n"), "a.csv: there is no column 'x'"),
        (write("b.csv", "x,y\n1,a\noops,b\n"), "b.csv, line 3, column 'x': 'oops' is not a number"),
        (write("c.csv", "x,y\n"), "no rows"),
        (write("d.csv", "x,y\n1,\n"), "line 2, column 'y': the label is missing"),
        ([[1, "a"], [2]], "row 2: 1 values"),
        ([], "no rows"),
    ):
        with raises(ValueError, text):
            id3.evaluate(tree, data)


def test_an_exact_spelling_wins_and_only_ascii_spaces_are_trimmed():
    column = Column("gas", CATEGORY, ["CO", "Co", "\u00a0air"])
    assert [column.code(word) for word in ("CO", "Co", " Co\t", "co", "\u00a0AIR ")] == [1, 2, 2, 1, 3]
    assert [column.code(word) for word in ("air", "CO\u2003", "\x1cCO", " ? ")] == [255, 255, 255, 0]
    column.add("Neon")
    assert column.code("NEON") == 4
    with raises(ValueError, "'petal_length' takes numbers"):
        trained("iris").predict([1, 2, "\u00a03", "\u00a01"])


def test_wrong_options_are_named():
    tree = trained("play_tennis")
    for options, text in (
        ({"nodes": 3}, "nodes must be a list of node numbers, such as [3, 7], not 3"),
        ({"nodes": ["1"]}, "nodes must be a list"),
        ({"nodes": [99]}, "node 99 is not an inner node"),
        ({"count": "2"}, "count must be a whole number"),
        ({"count": 1, "seed": "x"}, "seed must be a whole number"),
        ({"count": 1, "tries": 0}, "tries must be"),
    ):
        with raises(ValueError, text):
            tree.prune(**options)
    with raises(TypeError, "node"):
        tree.prune(node=[1])
    with raises(ValueError, "format must be"):
        tree.text("tree")
    with raises(ValueError, "typecode must be"):
        tree.predictor(["h"])
