import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import id3
from id3.learn.options import ALGORITHMS, COMMON, FOR_NUMBERS
from id3host import ID3Classifier, ID3Regressor, shipped


def frame(name):
    rows = pd.read_csv(shipped.datasets()[name], na_values="?")
    return rows.iloc[:, :-1], rows.iloc[:, -1]


def expected_failures(estimator):
    reason = "extreme weights sway fewer than 87% of a forest's answers, as a leaf may hold only light rows"
    return {"check_class_weight_classifiers": reason} if estimator.algorithm == "forest" else {}


@parametrize_with_checks(
    [
        ID3Classifier(),
        ID3Classifier("forest", trees=3),
        ID3Classifier("boost", trees=3),
        ID3Regressor(),
        ID3Regressor("boost", trees=8),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [ID3Classifier, ID3Regressor])
def test_scikit_learns_check_of_column_names(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())


def test_every_option_of_the_library_is_a_parameter_with_its_default():
    parameters = ID3Classifier().get_params()
    parameters["seed"] = parameters["random_state"]
    assert {name: parameters[name] for name in COMMON} == COMMON
    for algorithm, (_, options) in ALGORITHMS.items():
        if algorithm not in ("evolve", "anomaly"):  # the first has `evolution`; the second is no classifier
            assert {name: parameters[name] for name in options} == dict.fromkeys(options)


@pytest.mark.parametrize("algorithm", sorted(FOR_NUMBERS.keys() - {"anomaly"}))
def test_a_regressor_gives_the_model_and_the_numbers_that_the_library_does(algorithm):
    path = shipped.datasets()["iris"]
    X = pd.read_csv(path)
    y = X.pop(X.columns[0])
    expected = id3.train(id3.read_csv(path, label=0, label_type=float), algorithm=algorithm)
    fitted = ID3Regressor(algorithm).fit(X, y)
    assert fitted.tree_.to_bytes() == expected.to_bytes()
    assert fitted.predict(X).tolist() == [expected.predict(row) for row in X.to_numpy().tolist()]
    assert fitted.score(X, y) > 0.7 and fitted.feature_importances_.sum() == pytest.approx(1)


def test_a_regressor_takes_any_label_as_a_number():
    X = [[0], [0], [1], [1]]
    for y in [0, 1, 1, 1], [2e9, 2e9, -4e9, -4e9]:
        assert ID3Regressor("cart").fit(X, y).predict([[0], [1]]) == pytest.approx(
            [np.mean(y[:2]), y[2]], rel=1e-4
        )
    with pytest.raises(ValueError, match="learns classes"):
        ID3Regressor("id3").fit(X, y)


@pytest.mark.parametrize("algorithm", ["cart", "forest", "boost"])
def test_max_bytes_bounds_the_model(algorithm):
    X, y = frame("iris")
    for kind, answers, least in (ID3Classifier, y, 0.9), (ID3Regressor, X.sum(axis=1), 0.7):
        fitted = kind(algorithm, max_bytes=200).fit(X, answers)
        assert len(fitted.tree_.to_bytes()) <= 200 < len(kind(algorithm).fit(X, answers).tree_.to_bytes())
        assert fitted.score(X, answers) > least


def test_probabilities_are_the_librarys_at_a_leaf_that_no_row_reached():
    X, y = [["a", "x"], ["a", "y"], ["a", "y"], ["b", "z"], ["b", "x"], ["b", "y"]], list("pqqrrr")
    fitted, asked = ID3Classifier("id3").fit(X, y), [["b", "z"], ["a", "z"], ["a", "x"], ["a", "z"]]
    assert np.allclose(3 * fitted.predict_proba(asked), [[0, 0, 3], [1, 2, 0], [3, 0, 0], [1, 2, 0]])


def test_class_weights_go_by_label():
    X, y = [[0]] * 10, ["rare"] * 2 + ["common"] * 8
    assert ID3Classifier().fit(X, y).predict([[0]]) == ["common"]
    assert ID3Classifier(class_weight={"rare": 9}).fit(X, y).predict([[0]]) == ["rare"]
    with pytest.raises(ValueError, match="not in class_weight"):
        ID3Classifier(class_weight={"rear": 9}).fit(X, y)


def numbers(dtype):
    draw = np.random.default_rng(0)
    X = draw.integers(0, 5, (120, 3)).astype(dtype)
    y = np.array(["c", "a", "b"])[(X[:, 0] + X[:, 1] + draw.integers(0, 2, 120)).astype(int) % 3]
    if X.dtype.kind == "f":
        X[:, 2] = draw.normal(size=120)
        X[::7, 1], X[5, 2] = np.nan, -np.inf
    elif dtype is np.int64:
        X[:, 0] += 0x18FEF100  # as CAN ids are
    return X, y


@pytest.mark.filterwarnings("ignore:'x0' is read as categories")
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, np.uint8, np.int64])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "id3", "categorical": 1},
        {"algorithm": "cart", "max_bytes": 150},
        {"algorithm": "forest"},
        {"algorithm": "boost", "trees": 6},
    ],
)
def test_an_array_gives_what_its_rows_do_one_by_one(dtype, options):
    X, y = numbers(dtype)
    tree = ID3Classifier(**options).fit(X.tolist(), y).tree_
    asked = np.asfortranarray(np.vstack([X, X + 1]))
    shares = [[tree.predict_proba(row).get(label, 0) for label in "abc"] for row in asked.tolist()]
    for hold in (np.asarray, lambda array: pd.DataFrame(array, columns=["x0", "x1", "x2"])):
        fitted = ID3Classifier(**options).fit(hold(X), y)
        assert fitted.tree_.to_bytes() == tree.to_bytes()
        assert fitted.predict(hold(asked)).tolist() == [tree.predict(row) for row in asked.tolist()]
        assert np.allclose(fitted.predict_proba(hold(asked)), shares)


@pytest.mark.parametrize("algorithm", ["auto", "id3", "cart", "forest"])
@pytest.mark.parametrize("name", ["play_tennis", "penguins"])
def test_a_frame_gives_the_model_that_its_file_does(name, algorithm):
    path = shipped.datasets()[name]
    expected = id3.train(id3.read_csv(path), algorithm=algorithm)
    X, y = frame(name)
    fitted = ID3Classifier(algorithm).fit(X, y)
    assert fitted.tree_.to_bytes() == expected.to_bytes()
    assert fitted.predict(X).tolist() == list(id3.predictions(expected, path))


def test_every_way_of_holding_the_rows_gives_the_same_answers():
    X, y = frame("penguins")
    expected = ID3Classifier("cart").fit(X, y).predict_proba(X)
    for held in (
        X.convert_dtypes(),
        X.convert_dtypes().to_numpy(),
        X.astype({"island": "category", "sex": "category"}),
        X.to_numpy().tolist(),
    ):
        assert np.array_equal(ID3Classifier("cart").fit(held, y.to_numpy()).predict_proba(held), expected)


def test_it_works_in_a_pipeline_a_cross_validation_and_a_grid_search():
    X, y = frame("penguins")
    scaler = make_column_transformer((StandardScaler(), ["body_mass_g"]), remainder="passthrough")
    assert cross_val_score(make_pipeline(scaler, ID3Classifier()), X, y, cv=3).mean() > 0.9
    search = GridSearchCV(ID3Classifier(), {"max_depth": np.array([0, 1, 4])}, cv=3, error_score="raise")
    assert search.fit(X, y).best_params_ == {"max_depth": 4}
    assert pickle.loads(pickle.dumps(search)).score(X, y) == search.score(X, y)
    X, y = frame("iris")
    assert BaggingClassifier(ID3Classifier(), n_estimators=3, random_state=0).fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize(
    "labels", [["Yes", "yes", "?"], [-5, 0, 2**40], [1.0, 2.0, 3.0], [True, False, True]]
)
def test_labels_come_back_as_they_went_in(labels):
    X, y = [["a"], ["b"], ["c"]], np.array(labels)
    predicted = ID3Classifier("id3").fit(X, y).predict(X)
    assert predicted.tolist() == labels and predicted.dtype == y.dtype


@pytest.mark.parametrize("y", [["a", "b"], ["b", "a"]])
def test_the_likeliest_class_is_the_predicted_one_even_in_a_tie(y):
    fitted = ID3Classifier().fit([[0], [0]], y)
    shares = fitted.predict_proba([[0]])
    assert shares[0] == pytest.approx([0.5, 0.5])
    assert fitted.classes_[shares.argmax()] == fitted.predict([[0]])[0]


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ({}, [1, 0, 0]),
        ({"categorical": "floor"}, [1, 1, 0]),
        ({"categorical": [-1]}, [1, 0, 1]),
        ({"categorical": np.array([False, False, True])}, [1, 0, 1]),
        ({"categorical": True}, [1, 1, 1]),
        ({"numeric": pd.Index(["zone"])}, [0, 0, 0]),
    ],
)
def test_a_columns_kind_can_be_declared(options, kinds):
    X = pd.DataFrame({"zone": pd.Categorical([1, 2, 3]), "floor": [1, 2, 3], "label": [1, 2, 3]})
    assert [column.kind for column in ID3Classifier(**options).fit(X, [0, 1, 0]).tree_.columns] == kinds


def test_a_word_first_met_after_training_is_unseen_only_in_a_column_of_text():
    X, y = pd.DataFrame({"doors": ["2", "2", "4"]}), ["a", "a", "b"]
    later = pd.DataFrame({"doors": ["4", "5more"]})
    assert ID3Classifier("cart").fit(X, y).predict(later).tolist() == ["b", "a"]
    with pytest.raises(ValueError, match="'doors' takes numbers, not '5more'"):
        ID3Classifier("cart").fit(X.astype(int), y).predict(later)


def test_a_column_that_is_set_aside_is_a_warning():
    X, y = frame("iris")
    with pytest.warns(UserWarning, match="'id' is not used"):
        fitted = ID3Classifier().fit(X.assign(id=range(len(X))), y)
    assert fitted.feature_importances_[-1] == 0


def test_a_value_that_cannot_be_learned_from_is_named():
    X = pd.DataFrame({"when": pd.to_datetime(["2020-01-01", "2021-01-01"]), "size": [1, 2]})
    with pytest.raises(ValueError, match="column 'when': a value is a number"):
        ID3Classifier().fit(X, [0, 1])


def test_importance_is_scikit_learns_on_the_same_tree():
    draw = np.random.default_rng(0)
    X = draw.integers(0, 20, (400, 4))
    y = (X @ [3, 2, 1, 0] + draw.normal(0, 5, 400)) // 45
    ours = ID3Classifier("cart", max_depth=3).fit(X, y)
    theirs = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


def test_precision_and_recall_are_scikit_learns():
    X, y = frame("penguins")
    fitted = ID3Classifier(max_depth=2).fit(X, y)
    score = id3.evaluate(fitted.tree_, shipped.datasets()["penguins"])
    labels, precision, recall = zip(*id3.precision_recall(score), strict=True)
    expected = metrics.precision_recall_fscore_support(y, fitted.predict(X), labels=labels)
    assert np.allclose([precision, recall], expected[:2]) and precision != recall


def test_without_scikit_learn_the_error_says_what_to_install():
    script = "import sys; sys.modules['sklearn'] = None; import id3host; id3host.ID3Classifier"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "[sklearn]" in done.stderr.splitlines()[-1]
