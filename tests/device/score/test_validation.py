"""Folds, hold-out and learning curves, checked against trees trained by hand on the same rows."""

from support import dataset, raises, write

import id3
from id3.score.folds import Plan, members
from id3.score.validation import Trial, Validation, training_rows

IRIS = dataset("iris")


def test_fractions_become_the_nearest_count():
    for rows, fraction, count in (
        (8124, 0.8, 6499),
        (150, 0.9, 135),
        (150, 1 / 3, 50),
        (999999, 0.7, 699999),
    ):
        assert training_rows(rows, fraction) == count


def test_each_fold_is_the_tree_of_its_own_rows_alone():
    with open(IRIS) as file:
        header, *lines = file.read().split()
    for options in ({}, {"algorithm": "id3", "bins": 8}):
        trees, decisions = [], {}
        found = id3.cross_validate(
            IRIS,
            3,
            seed=5,
            on_trial=lambda trial, tree, trees=trees: trees.append(tree),
            on_row=lambda row, *pair, decisions=decisions: decisions.update({row: pair}),
            **options,
        )
        bins = options.pop("bins", None)
        for (mask, _), tree in zip(Plan(id3.read_csv(IRIS), "random", 5).folds(3)[1], trees):
            rows = list(members(mask))
            path = write("fold.csv", "\n".join([header] + [lines[row] for row in rows]))
            assert tree.to_bytes() == id3.train(id3.read_csv(path, bins=bins), **options).to_bytes()
            for row in set(range(150)) - set(rows):
                *values, answer = lines[row].split(",")
                assert decisions[row] == (tree.predict(values), answer)
        assert found.correct == len([1 for prediction, answer in decisions.values() if prediction == answer])
        assert [sum(row) for row in found.confusion] == [50, 50, 50]


def test_a_curve_is_a_hold_out_for_each_size():
    curve = id3.learning_curve(IRIS, [20, 0.5], repeats=2, seed=2)
    assert [[trial.train_rows for trial in result.trials] for result in curve] == [[20, 20], [75, 75]]
    assert [result.total for result in curve] == [260, 150]
    assert curve[1].confusion == id3.hold_out(IRIS, 75, repeats=2, seed=2).confusion


def test_the_spread_is_the_trials_standard_deviation():
    found = Validation(["a"])
    found.trials = [Trial(0, correct, 10 - correct, 3, 0, 0, 0, 10, correct / 10) for correct in (6, 8, 10)]
    assert abs(found.spread - 0.2) < 1e-6


def test_a_rare_word_or_class_may_be_wholly_in_the_test_rows():
    path = write("rare.csv", "doors,note,kind\n2,?,a\n2,?,a\n2,?,a\n2,?,a\nmore,odd,b\n")
    found = id3.cross_validate(path, 5)
    assert (found.labels, found.confusion) == (["a", "b"], [[4, 0], [1, 0]])


def test_a_column_of_names_is_set_aside_in_every_fold():
    rows = ["%s,%d,%s" % ("n%d" % row if row else "?", row % 2, "ab"[row % 2]) for row in range(30)]
    notes = []
    path = write("names.csv", "\n".join(["name,x,kind"] + rows))
    id3.cross_validate(path, 2, on_trial=lambda trial, tree: notes.extend(tree.notes))
    assert len([note for note in notes if "'name' is not used" in note]) == 2


def test_impossible_splits_are_refused():
    for folds in (1, 151, 2.5):
        with raises(ValueError, "folds must be from 2 to the number of rows, 150"):
            id3.cross_validate(IRIS, folds)
    for size in (0, 150, 1.0, 0.001):
        with raises(ValueError, "leave nothing to train or to test on"):
            id3.hold_out(IRIS, size)
    with raises(ValueError, "repeats"):
        id3.hold_out(IRIS, 10, repeats=0)


def test_a_table_scores_as_its_file_does_and_stays_open():
    with id3.read_csv(dataset("penguins")) as table:
        for _ in range(2):
            assert (
                id3.cross_validate(table, 3).confusion == id3.cross_validate(dataset("penguins"), 3).confusion
            )
        assert id3.hold_out(table, 50, 2).confusion == id3.hold_out(dataset("penguins"), 50, 2).confusion
        tree = id3.train(table, max_depth=2)
        assert id3.evaluate(tree, table).confusion == id3.evaluate(tree, dataset("penguins")).confusion
        with raises(ValueError, "bins= is for reading"):
            id3.cross_validate(table, bins=4)
    with raises(ValueError, "closed"):
        id3.cross_validate(table)


def test_a_wrong_option_is_named():
    with raises(ValueError, "no option fold"):
        id3.cross_validate(IRIS, fold=3)
    with raises(ValueError, "no option lable"):
        id3.evaluate(id3.train(id3.read_csv(IRIS)), IRIS, lable="x")
    with raises(ValueError, "must be a model"):
        id3.evaluate(IRIS, IRIS)


def test_a_score_stands_beside_its_baseline():
    rows = [[0, "ok"]] * 90 + [[1, "ok"]] * 6 + [[1, "fault"]] * 3 + [[0, "fault"]]
    names = ["x", "state"]
    idle = id3.evaluate(id3.train(id3.Table(names, rows)), rows)
    assert (idle.accuracy, idle.baseline, idle.balanced_accuracy, idle.commonest) == (0.96, 0.96, 0.5, "ok")
    assert not idle.beats_baseline and "no better than the baseline" in str(idle)
    rows *= 5
    wary = id3.evaluate(id3.train(id3.Table(names, [[0, "ok"], [1, "fault"]]), algorithm="id3"), rows)
    assert wary.accuracy < wary.baseline and abs(wary.balanced_accuracy - (90 / 96 + 3 / 4) / 2) < 1e-6
    assert wary.beats_baseline and "75.0%" in wary.matrix()


def test_a_number_is_scored_beside_its_mean():
    rows = [[row % 7, 1.5 * (row % 7) + row % 3] for row in range(42)]
    table, said = id3.Table(["x", "y"], rows, label_type=float), {}
    tree = id3.train(table, max_depth=2)
    path = write("numbers.csv", "x,y\n" + "".join(["%d,%s\n" % tuple(row) for row in rows]))
    mean = sum([y for _, y in rows]) / 42
    folded = id3.cross_validate(table, 3, on_row=lambda row, answer, _: said.update({row: answer}))
    direct = [tree.predict(row[:1]) for row in rows]
    cases = [(id3.evaluate(tree, data), direct) for data in (rows, iter(rows), path, table)]
    for score, answers in cases + [(folded, [said[row] for row in range(42)])]:
        errors = [answer - y for answer, (_, y) in zip(answers, rows)]
        r2 = 1 - sum([error**2 for error in errors]) / sum([(y - mean) ** 2 for _, y in rows])
        assert abs(score.r2 - r2) < 1e-4 and abs(score.mae - sum(map(abs, errors)) / 42) < 1e-4
        assert abs(score.baseline - sum([abs(y - mean) for _, y in rows]) / 42) < 1e-3
        assert score.beats_baseline and "R2 0." in str(score)
    with raises(AttributeError, "it has r2 and mae"):
        print(folded.accuracy)


def test_a_score_tells_of_skipped_lines_and_unseen_categories():
    tree = id3.train(id3.Table(["sky", "y"], [["Sunny", "a"], ["Rain", "b"]]))
    lines = "sky,y\n" + "Sunny,a\nRain,b\n" * 8
    assert not id3.evaluate(tree, write("later.csv", lines)).notes
    score = id3.evaluate(tree, write("later.csv", lines + "reboot\nSuny,a\n"))
    assert len(score.notes) == 2 and "Suny" in str(score) and "skipped" in str(score)


def test_what_a_score_cannot_use_is_refused():
    table = id3.Table(["x", "y"], [[1, "a"], [2, "b"]])
    tree = id3.train(table)
    assert id3.evaluate(tree, table, label="y").accuracy == 1
    for label, cause in (("truth", "no column 'truth'"), (False, "label")):
        with raises(ValueError, cause):
            id3.evaluate(tree, table, label=label)
    with raises(ValueError, "path or a table"):
        list(id3.predictions(tree, [[1]]))
    with raises(ValueError, "path or a table"):
        id3.cross_validate([[1, "a"], [2, "b"]], 2)


def test_equal_labels_have_no_spread_to_explain():
    tree = id3.train(id3.Table(["x", "y"], [[1, 0.5], [2, 1.5]]))
    score = id3.evaluate(tree, [[1, 0.1]] * 30)
    assert score.r2 == 0 and score.baseline == 0
