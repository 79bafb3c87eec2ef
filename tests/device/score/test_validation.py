"""Folds, hold-out and learning curves, checked against trees trained by hand on the same rows."""

from support import dataset, raises, write

import id3
from id3.score import folds as _splits
from id3.score.validation import Trial, Validation

IRIS = dataset("iris")


def chosen(mask, rows):
    return list(_splits.members(mask, rows))


def test_folds_leave_out_each_row_once_and_are_even():
    for rows, count in ((2, 2), (14, 10), (17, 17), (150, 7)):
        left_out = [set(range(rows)) - set(chosen(mask, rows)) for mask in _splits.folds(rows, count, 3)]
        assert sorted([row for fold in left_out for row in fold]) == list(range(rows))
        assert {len(fold) for fold in left_out} <= {rows // count, rows // count + 1}


def test_samples_have_their_size_and_favour_no_row():
    for size in (3, 7):
        uses = [0] * 10
        for mask in _splits.samples(10, size, 400, 1):
            assert len(chosen(mask, 10)) == size
            for row in chosen(mask, 10):
                uses[row] += 1
        assert max([abs(used - 40 * size) for used in uses]) < 37  # four standard deviations


def test_a_seed_gives_the_same_rows_on_every_runtime():
    assert chosen(next(_splits.samples(1000, 4, 1, 0)), 1000) == [149, 296, 540, 897]
    assert chosen(next(_splits.samples(1000, 4, 1, 1)), 1000) == [147, 493, 516, 947]


def test_fractions_become_the_nearest_count():
    for rows, fraction, count in (
        (8124, 0.8, 6499),
        (150, 0.9, 135),
        (150, 1 / 3, 50),
        (999999, 0.7, 699999),
    ):
        assert _splits.training_rows(rows, fraction) == count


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
        for mask, tree in zip(_splits.folds(150, 3, 5), trees):
            rows = chosen(mask, 150)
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
    found.trials = [
        Trial(0, correct, 10 - correct, 3, 0, 0, 0) for correct in (6, 8, 10)
    ]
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
