"""Imported estimators answer as scikit-learn does."""

import csv

import numpy
import pandas
import pytest
from sklearn import ensemble
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import id3
from id3.model.nodes import Node
from id3host import from_sklearn


def generated(missing=False):
    random = numpy.random.default_rng(0)
    rows = random.normal(size=(300, 5)) * [1, 1e-3, 1e4, 1e9, 1]
    rows[:, 4] = rows[:, 4].round()
    labels = numpy.array(["c", "a", "b"])[((rows[:, :3] > 0).sum(axis=1) + (random.random(300) < 0.2)) % 3]
    if missing:
        rows[random.random(rows.shape) < 0.1] = numpy.nan
    return rows, labels


def probes(estimator, rows):
    """The rows, and each of them moved onto and beside a threshold on its way, or made missing there."""
    random, found = numpy.random.default_rng(1), [*rows]
    source = getattr(estimator, "estimators_", [estimator])[0]
    ways = source.decision_path(rows.astype("float32"))
    for row, way in zip(rows, ways, strict=True):
        node = random.choice(way.indices[:-1])
        limit = min(source.tree_.threshold[node], 1e30)
        near = numpy.float32(limit)
        for value in limit, near, *numpy.nextafter(near, numpy.float32([-1e38, 1e38])), numpy.nan:
            found.append(row.copy())
            found[-1][source.tree_.feature[node]] = value
    return numpy.array(found)


def check(estimator, rows):
    tree = id3.from_bytes(from_sklearn(estimator).to_bytes())
    assert tree.labels == estimator.classes_.tolist()
    rows = probes(estimator, rows)
    ours = numpy.array([tree.predict(row) for row in rows.tolist()])
    differ = ours != estimator.predict(rows)
    if len(tree.roots) == 1:
        assert not differ.any()
    elif differ.any():
        shares = estimator.predict_proba(rows[differ])
        chosen = shares[range(len(shares)), numpy.searchsorted(estimator.classes_, ours[differ])]
        assert (shares.max(axis=1) - chosen).max() <= 1 / 65535
    for row, shares in zip(rows[:20].tolist(), estimator.predict_proba(rows[:20]), strict=True):
        found = tree.predict_proba(row)
        assert [found.get(label, 0) for label in tree.labels] == pytest.approx(shares, abs=1e-4)


@pytest.mark.parametrize("missing", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(),
        DecisionTreeClassifier(max_depth=4, class_weight={"a": 1, "b": 20, "c": 3}),
        ExtraTreeClassifier(),
        RandomForestClassifier(1),
        RandomForestClassifier(8),
        RandomForestClassifier(8, min_samples_leaf=5, class_weight="balanced"),
        ExtraTreesClassifier(8, max_depth=6),
    ],
    ids=str,
)
def test_generated_data_agrees(estimator, missing):
    rows, labels = generated(missing)
    check(estimator.set_params(random_state=0).fit(rows, labels), rows[:100])


@pytest.mark.parametrize("name", ["digits", "wine", "breast_cancer_wisconsin"])
def test_real_data_agrees(shared, name):
    with open(shared / "datasets" / f"{name}.csv", newline="") as file:
        table = numpy.array(list(csv.reader(file))[1:])
    rows = numpy.where(numpy.isin(table[:, :-1], ("", "?")), "nan", table[:, :-1]).astype(float)
    for estimator in DecisionTreeClassifier(), RandomForestClassifier(10, max_leaf_nodes=100):
        check(estimator.set_params(random_state=0).fit(rows[::2], table[::2, -1]), rows[1:200:2])


def check_summed(estimator, rows):
    """Each tree may be out by half a unit."""
    tree = id3.from_bytes(from_sklearn(estimator).to_bytes())
    listed = numpy.asarray(rows).tolist()
    if not tree.labels:
        expected = estimator.predict(rows)
        error = abs([tree.predict(row) for row in listed] - expected).max()
        assert error <= 0.5001 * len(tree.roots) * 10.0**tree.answer.exponent
        assert error <= 1e-3 * numpy.ptp(expected)
        return tree
    assert [tree.predict(row) for row in listed] == estimator.predict(rows).tolist()
    shares = [list(map(tree.predict_proba(row).get, estimator.classes_.tolist())) for row in listed]
    error = abs(shares - estimator.predict_proba(rows)).max()
    assert error <= min(len(tree.roots) / 4 / tree.answer.numbers[0] + 1e-5, 1e-4)
    return tree


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-5, 0), (1e12, 0), (1, -101325)])
@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeRegressor(),
        ensemble.RandomForestRegressor(6),
        ensemble.ExtraTreesRegressor(4, max_depth=5),
        ensemble.GradientBoostingRegressor(n_estimators=15),
        ensemble.GradientBoostingRegressor(n_estimators=9, loss="huber", init="zero", subsample=0.7),
        ensemble.HistGradientBoostingRegressor(max_iter=9),
        ensemble.HistGradientBoostingRegressor(max_iter=9, loss="quantile", quantile=0.8),
    ],
    ids=str,
)
def test_regressors_agree(estimator, scale, offset):
    rows, _ = generated(missing=not isinstance(estimator, ensemble.GradientBoostingRegressor))
    numbers = numpy.nan_to_num(9 * rows[:, 0] + rows[:, 4] ** 2, nan=40) * scale
    numbers += offset * (getattr(estimator, "init", None) is None)
    check_summed(estimator.set_params(random_state=0).fit(rows[:200], numbers[:200]), rows)


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [
        (GradientBoostingClassifier(n_estimators=15), 2),
        (GradientBoostingClassifier(n_estimators=15, loss="exponential"), 2),
        (GradientBoostingClassifier(n_estimators=8), 3),
        (ensemble.HistGradientBoostingClassifier(max_iter=15), 2),
        (ensemble.HistGradientBoostingClassifier(max_iter=8, class_weight="balanced"), 3),
    ],
    ids=str,
)
def test_boosted_classifiers_agree(estimator, classes):
    rows, labels = generated(missing=not isinstance(estimator, GradientBoostingClassifier))
    labels = labels if classes > 2 else labels == "a"
    check_summed(estimator.set_params(random_state=0).fit(rows[:200], labels[:200]), rows)


def test_histogram_boosting_keeps_its_categories_and_thresholds_that_are_values():
    random = numpy.random.default_rng(0)
    towns, gears = random.choice([*"abcdefg", None], 400), random.choice([3.0, 10.0, 2.5], 400)
    rows = pandas.DataFrame({"size": random.integers(0, 40, 400) / 10, "town": towns, "gear": gears})
    numbers = rows["size"] + 3 * rows["town"].isin(["b", "e", None]) + (gears == 10)
    rows = rows.astype({"town": "category", "gear": "category"})
    estimator = ensemble.HistGradientBoostingRegressor(max_iter=12, max_bins=16, min_samples_leaf=5)
    known = rows["town"] != "g"
    tree = check_summed(estimator.fit(rows[known], numbers[known]), rows)
    assert [list(column.categories) for column in tree.columns] == [[], [*"abcdef"], ["2.5", "3", "10"]]


@pytest.mark.parametrize("weights", ["balanced", {"a": 0.01, "b": 0.02, "c": 0.015}])
def test_weighted_counts_add_up_to_the_training_rows(weights):
    rows, labels = generated()
    estimator = DecisionTreeClassifier(max_depth=3, class_weight=weights, random_state=0).fit(rows, labels)
    tree = from_sklearn(estimator)
    assert [tree.predict(row) for row in rows.tolist()] == estimator.predict(rows).tolist()
    nodes = [Node(tree, index) for index in range(tree.node_count)]
    assert nodes[0].rows == pytest.approx(len(rows), abs=4)
    assert all(node.rows == sum(nodes[child].rows for child in node.children) for node in nodes if node.kind)
    shares = dict(id3.importance(tree))
    assert [shares[f"x{at}"] for at in range(5)] == pytest.approx(estimator.feature_importances_, abs=0.02)


def test_a_regression_tree_keeps_its_rows_and_its_mean():
    tree = from_sklearn(DecisionTreeRegressor().fit([[0], [0], [1]], [1.5, 1.5, 6]))
    assert (Node(tree, 0).rows, tree.answer.mean, tree.predict([0])) == (3, 3, 1.5)
    assert tree.prune(nodes=[0]).predict([1]) == 3


def test_a_test_for_a_missing_value_is_printed_as_one():
    rows = [[1.0], [2.0], [numpy.nan], [numpy.nan]]
    tree = from_sklearn(DecisionTreeClassifier().fit(rows, ["a", "a", "b", "b"]))
    assert "x0 = ?" in str(tree) and "inf" not in str(tree)
    assert [tree.predict([value]) for value in (None, 1, numpy.inf)] == ["b", "a", "a"]


def test_hard_voting_counts_trees():
    rows, labels = generated()
    forest = RandomForestClassifier(7, max_depth=3, random_state=0).fit(rows, labels)
    votes = numpy.array([member.predict(rows) for member in forest.estimators_], dtype=int).T
    tree = from_sklearn(forest, voting="hard")
    assert [tree.predict(row) for row in rows.tolist()] == ["abc"[numpy.bincount(v).argmax()] for v in votes]


@pytest.mark.parametrize(("labels", "back"), [([7, -3], 7), ([True, False], True), ([2.0, 1.0], 2)])
def test_labels_keep_their_type_and_columns_take_names(labels, back):
    tree = from_sklearn(DecisionTreeClassifier().fit([[0.0], [1.0]], labels), ["size"], "kind")
    answer = id3.from_bytes(tree.to_bytes()).predict({"size": 0})
    assert (answer, type(answer)) == (back, type(back))
    assert "size <= 0.5" in str(tree)


def test_other_estimators_are_refused():
    rows, labels = [[0.0], [1.0]], [0, 1]
    for estimator, options, text in (
        (ensemble.AdaBoostClassifier().fit(rows, labels), {}, "not a AdaBoostClassifier"),
        (GradientBoostingClassifier(), {}, "not been fitted"),
        (GradientBoostingClassifier().fit(rows, labels), {"voting": "hard"}, "are summed"),
        (GradientBoostingClassifier(learning_rate=1e4).fit(rows, labels), {}, "too large"),
        (ensemble.GradientBoostingRegressor(init=DummyRegressor()).fit(rows, labels), {}, "init"),
        (ensemble.HistGradientBoostingRegressor(loss="poisson").fit(rows, labels), {}, "'poisson'"),
        (DecisionTreeRegressor().fit(rows, [0, 1e60]), {}, "beyond the range"),
        (DecisionTreeClassifier(), {}, "not been fitted"),
        (DecisionTreeClassifier().fit(rows, [[0, 1], [1, 0]]), {}, "2 outputs"),
        (DecisionTreeClassifier().fit(rows, labels), {"names": ["a", "b"]}, "2 names"),
        (DecisionTreeClassifier().fit(rows, labels), {"voting": "loud"}, "soft or hard"),
    ):
        with pytest.raises(ValueError, match=text):
            from_sklearn(estimator, **options)
