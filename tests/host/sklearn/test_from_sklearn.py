"""Imported estimators answer as scikit-learn does."""

import csv

import numpy
import pytest
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import id3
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
        DecisionTreeClassifier(max_depth=4, class_weight={"a": 0.01, "b": 0.02, "c": 0.015}),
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
        (DecisionTreeRegressor().fit(rows, labels), {}, "not a DecisionTreeRegressor"),
        (GradientBoostingClassifier(), {}, "not a GradientBoostingClassifier"),
        (DecisionTreeClassifier(), {}, "not been fitted"),
        (DecisionTreeClassifier().fit(rows, [[0, 1], [1, 0]]), {}, "2 outputs"),
        (DecisionTreeClassifier().fit(rows, labels), {"names": ["a", "b"]}, "2 names"),
        (DecisionTreeClassifier().fit(rows, labels), {"voting": "loud"}, "soft or hard"),
    ):
        with pytest.raises(ValueError, match=text):
            from_sklearn(estimator, **options)
