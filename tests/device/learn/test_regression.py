from support import dataset, raises

import id3
from id3.base.random import Random


def learn(rows, algorithm="auto", **options):
    names = list("abcdefgh")[: len(rows[0]) - 1] + ["y"]
    return id3.train(id3.Table(names, rows, label_type=float), algorithm, **options)


def spread(numbers):
    mean = sum(numbers) / len(numbers)
    return sum([(number - mean) ** 2 for number in numbers])


def error(model, rows):
    return sum([(model.predict(row[:-1]) - row[-1]) ** 2 for row in rows])


def least_error(rows):
    """Try every threshold of the first column, and every group of the second's categories."""
    tests = [lambda row, at=at: row[0] <= at for at in range(12)]
    tests += [lambda row, mask=mask: mask >> int(row[1][1]) & 1 for mask in range(32)]
    sides = [[[row[-1] for row in rows if bool(test(row)) == side] for side in (0, 1)] for test in tests]
    return min([spread(no) + spread(yes) for no, yes in sides if no and yes])


def test_a_split_is_the_best_that_trying_them_all_finds():
    for seed in range(25):
        random = Random(seed)
        scale = 10 ** (seed % 5 - 2)
        rows = [
            [random.below(12), "w%d" % random.below(5), (random.below(30) ** (1 + seed % 3) - 9) * scale]
            for _ in range(5 + 3 * seed)
        ]
        found = error(learn(rows, "cart", split="subset", max_depth=1), rows)
        assert abs(found / least_error(rows) - 1) < 0.002, seed


def test_cart_fits_its_rows_even_when_one_dwarfs_the_rest():
    rows = [[n, n * 7 % 13] for n in range(40)] + [[40, 5000]]
    model = learn(rows, "cart")
    assert all([abs(model.predict([x]) - y) < 0.2 for x, y in rows])


def test_sums_of_a_long_table_do_not_overflow():
    rows = [[n % 4, (0.0, 90.0, 99.0, 100.0)[n % 4]] for n in range(4)] * 9000
    model = learn(rows, "cart")
    assert all([abs(model.predict([x]) - y) < 0.02 for x, y in rows[:4]])


def test_auto_gives_clean_steps_exactly_and_ignores_noise():
    steps = [[n * 7 % 30, (10.5, 20.5, 12.0)[n * 7 % 30 // 10]] for n in range(30)]
    model = learn(steps)
    assert model.node_count == 5 and [model.predict([x]) for x in (0, 15, 29)] == [10.5, 20.5, 12.0]
    random = Random(3)
    assert learn([[random.below(9), random.below(1000) / 10] for _ in range(200)]).node_count == 1


def test_a_constant_or_a_single_row():
    for algorithm in "auto", "cart", "forest", "boost":
        for rows in [[1, -2.5]], [[1, -2.5], [2, -2.5]] * 3:
            assert id3.from_bytes(learn(rows, algorithm).to_bytes()).predict([1]) == -2.5


def test_a_forest_does_better_than_one_full_tree():
    random = Random(0)
    rows = [[random.below(50) for _ in range(3)] for _ in range(400)]
    rows = [row + [row[0] + row[1] + random.below(30)] for row in rows]
    forest, tree = [error(learn(rows[:200], name), rows[200:]) for name in ("forest", "cart")]
    assert forest < 0.8 * tree
    assert learn(rows, "forest", trees=3, max_nodes=9).node_count == 27


def test_algorithms_for_classes_refuse_a_number():
    for algorithm in "id3", "evolve":
        with raises(ValueError, "label_type"):
            learn([[1, 0.5], [2, 1.5]], algorithm)


def test_flash_gives_the_same_bytes():
    for algorithm in "auto", "cart", "forest":
        models = set()
        for memory in None, 2048:
            with id3.read_csv(dataset("penguins"), memory=memory, label="year", label_type=float) as rows:
                assert rows.store.on_flash == bool(memory) and not rows.classes
                models.add(id3.train(rows, algorithm, max_depth=4).to_bytes())
        assert len(models) == 1


def test_what_is_for_classes_is_refused_by_name():
    rows = [[n, n / 2] for n in range(9)]
    for algorithm in ("auto", "cart", "forest"):
        with raises(ValueError, "criterion"):
            learn(rows, algorithm, criterion="gini")
    with raises(ValueError, "the label is a number"):
        id3.gains(id3.Table(["x", "y"], rows))


def test_a_label_so_far_out_that_it_would_flatten_the_rest_is_named():
    rows = [[n, n / 100] for n in range(50)]
    for sentinel in (65535, -9999):
        with raises(ValueError, "the label %d is so far out" % sentinel):
            learn(rows + [[7, sentinel]])
    for last, is_noted in ((-999, True), (50, False)):
        notes = id3.Table(["a", "y"], rows + [[7, last]], label_type=float).notes
        assert ("the label %d is" % last in " ".join(notes)) == is_noted
