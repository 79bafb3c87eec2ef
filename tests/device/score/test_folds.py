"""Which rows are held out, and what that does to the score of a log."""

from support import dataset, raises, write

import id3
from id3.base.random import Random
from id3.score.folds import Plan, is_log, members


def splits(table, by, count, seed=0):
    return [[list(members(mask)) for mask in split] for split in Plan(table, by, seed).folds(count)[1]]


def labelled(labels):
    return id3.Table(["x", "label"], [[0, label] for label in labels])


def drifting(rows, seed, stretch=25, clock=False):
    """Sensors that wander, under labels drawn at random for each stretch: there is nothing to learn."""
    chance, levels, found = Random(seed), [0, 0, 0], []
    for row in range(rows):
        if not row % stretch:
            label = "ab"[chance.below(2)]
        levels = [level + chance.below(21) - 10 for level in levels]
        found.append([row] * clock + levels + [label])
    return id3.Table(["time"] * clock + ["x", "y", "z", "label"], found)


def test_random_folds_test_each_row_once_and_share_out_each_class():
    for sizes, count in (((1, 1), 2), ((9, 5), 10), ((17,), 17), ((90, 7, 53), 7), ((200, 60), 260)):
        labels = [label for label, size in enumerate(sizes) for _ in range(size)]
        Random(1).shuffle(labels)
        table, rows, tested = labelled(labels), len(labels), bytearray(len(labels))
        for masks in Plan(table, "random", 3).folds(count)[1]:
            train, test = [list(members(mask)) for mask in masks]
            assert len(set(train + test)) == rows == len(train + test) and 0 <= len(test) - rows // count <= 1
            for label, size in enumerate(sizes):
                assert 0 <= [labels[row] for row in test].count(label) - size // count <= 1
            for row in test:
                tested[row] += 1
        assert set(tested) == {1}


def test_a_seed_gives_the_same_rows_on_every_runtime():
    table = labelled([0, 1] * 10)
    assert [splits(table, "random", 5, seed)[0][1] for seed in (0, 1)] == [[0, 9, 18, 19], [3, 4, 5, 12]]


def test_samples_have_their_size_and_favour_no_row():
    plan = Plan(labelled([0, 1] * 5), "random", 1)
    for size in (3, 7):
        uses = [0] * 10
        for train, test in plan.samples(size, 400):
            assert (len(list(members(train))), len(list(members(test)))) == (size, 10 - size)
            for row in members(train):
                uses[row] += 1
        assert max([abs(used - 40 * size) for used in uses]) < 37  # four standard deviations


def test_ordered_folds_are_stretches_with_a_gap_beside_them():
    found = splits(labelled([row // 10 % 2 for row in range(300)]), "order", 5)
    assert [test for _, test in found] == [list(range(start, start + 60)) for start in range(0, 300, 60)]
    for train, test in found:
        assert len(train) > 180 and not [row for row in train if test[0] - 20 <= row <= test[-1] + 20]


def test_classes_recorded_one_after_another_are_each_cut_into_stretches():
    for fold, (train, test) in enumerate(splits(labelled([row // 20 for row in range(240)]), "order", 4)):
        assert test == [row for row in range(240) if row % 20 // 5 == fold]
        assert len({row // 20 for row in train}) == 12


def test_a_log_with_nothing_to_learn_scores_near_chance_by_default():
    for clock in (False, True):
        table = drifting(600, 3, 15, clock)
        found = id3.cross_validate(table, 4)
        assert found.folds_by == "order" and 0.35 < found.accuracy < 0.62 and "stretches" in str(found)
        assert id3.hold_out(table, 0.7, 3).accuracy < 0.65
    assert id3.cross_validate(table, 4, folds_by="random").accuracy > 0.75


def test_a_clock_does_not_give_away_labels_that_come_in_stretches():
    chance = Random(2)
    rows = [[500 * row, chance.below(100), "ab"[row // 20 % 2]] for row in range(200)]
    found = id3.cross_validate(id3.Table(["t0", "noise", "label"], rows), 4, algorithm="cart")
    assert found.folds_by == "order" and not found.beats_baseline


def test_sorted_and_enumerated_tables_are_not_taken_for_logs():
    with open(dataset("iris")) as file:
        names, *rows = [line.split(",") for line in file.read().split()]
    for column in range(5):
        order = sorted([(row[column], index) for index, row in enumerate(rows)])
        assert not is_log(id3.Table(names, [rows[index] for _, index in order]))
    grid = [[x, y, (x - 10) ** 2 + (y - 10) ** 2 < 60] for x in range(20) for y in range(20)]
    assert not is_log(id3.Table(["x", "y", "inside"], grid))
    assert not is_log(id3.read_csv(dataset("penguins")))


def test_a_column_holds_out_whole_people_and_stays_out_of_the_model():
    for people, name in ((6, "%d"), (30, "p%d")):
        chance = Random(people)
        habits = [chance.below(2) for _ in range(people)]
        rows = [[name % (row % people), 1, habits[row % people]] for row in range(2 * people)]
        table, trees = id3.Table(["person", "x", "label"], rows), []
        found = splits(table, "Person", 10)
        assert len(found) == min(people, 10)
        assert sorted([row for _, test in found for row in test]) == list(range(len(rows)))
        for train, test in found:
            assert not {rows[row][0] for row in train} & {rows[row][0] for row in test}
        score = id3.cross_validate(
            table, 3, folds_by="person", algorithm="id3", on_trial=lambda _, tree, to=trees: to.append(tree)
        )
        assert score.folds_by == "person" and [tree.node_count for tree in trees] == [1, 1, 1]


def test_a_file_may_have_more_people_than_a_column_has_categories():
    path = write(
        "people.csv", "who,x,y\n" + "".join(["p%d,1,%d\n" % (row % 300, row % 2) for row in range(600)])
    )
    for masks in Plan(id3.read_csv(path), "who", 0, path).folds(3)[1]:
        train, test = [{row % 300 for row in members(mask)} for mask in masks]
        assert 80 < len(test) < 120 and len(train) + len(test) == 300
    assert id3.cross_validate(path, 2, folds_by="who").total == 600
    with raises(ValueError, "over 254 groups"):
        id3.cross_validate(id3.read_csv(path), folds_by="who")


def test_given_groups_stay_whole_unless_a_class_has_only_one():
    groups = [row // 20 for row in range(140)]
    found = splits(labelled([min(group // 3, 2) for group in groups]), groups, 3)
    for train, test in found:
        assert not {groups[row] for row in train} & {groups[row] for row in test} - {6}
        assert sorted({min(groups[row] // 3, 2) for row in test}) == [0, 1, 2]
        lone = [row for row in test if row >= 120]
        assert not [row for row in train if row >= 120 and lone[0] - 1 <= row <= lone[-1] + 1]


def test_what_cannot_be_held_out_is_named():
    table = labelled([0, 1] * 5)
    for by, cause in (
        ("who", "no column 'who'"),
        ("label", "takes no label"),
        ("x", "two or more groups"),
        ([1, 2], "folds_by"),
        (3, "folds_by"),
    ):
        with raises(ValueError, cause):
            id3.cross_validate(table, 2, folds_by=by)


def test_machines_that_write_to_one_log_in_turn_do_not_hide_it():
    for machines, shared in ((2, False), (5, False), (3, True)):
        chance, rows = Random(machines), []
        latest = [[0, 0, 0, "a"] for _ in range(machines)]
        for row in range(600):
            before = latest[row % machines]
            label = before[-1] if row // machines % 15 else "ab"[chance.below(2)]
            if shared and row % machines:
                label = rows[-1][-1]
            latest[row % machines] = [level + chance.below(21) - 10 for level in before[:3]] + [label]
            rows.append(latest[row % machines])
        table = id3.Table(["x", "y", "z", "label"], rows)
        found = id3.cross_validate(table, 4)
        assert found.folds_by == "order" and found.accuracy < 0.65
        assert id3.cross_validate(table, 4, folds_by="random").accuracy > 0.72


def test_labels_that_merely_take_turns_make_no_log():
    chance = Random(1)
    rows = [[row, chance.below(99), "abc"[row % 3 if chance.below(9) else 0]] for row in range(300)]
    assert not is_log(id3.Table(["x", "label"], [row[1:] for row in rows]))
    assert not is_log(id3.Table(["id", "x", "label"], rows))
