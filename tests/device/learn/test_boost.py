from math import exp, log

from support import dataset, raises

import id3
from id3.base.random import Random


def numbers(count, rule, columns=3, seed=1):
    random = Random(seed)
    rows = [[random.below(100) for _ in range(columns)] for _ in range(count)]
    return [row + [rule(row, random)] for row in rows]


def table(rows, **options):
    return id3.Table(list("abcdefgh")[: len(rows[0]) - 1] + ["y"], rows, **options)


def accuracy(model, rows):
    return sum([model.predict(row[:-1]) == row[-1] for row in rows]) / len(rows)


def slope(row, random):
    return "up" if row[0] + row[1] + row[2] > 150 else "down"


def test_a_slope_is_learned_better_than_by_one_tree():
    rows, new = table(numbers(300, slope)), numbers(300, slope, seed=2)
    assert accuracy(id3.train(rows, "boost"), new) > max(0.9, accuracy(id3.train(rows), new))


def test_the_first_tree_takes_a_newton_step():
    rows = [[0, "no"]] * 280 + [[0, "yes"]] * 120 + [[1, "no"]] * 120 + [[1, "yes"]] * 280
    chance = id3.train(table(rows), "boost", trees=1).predict_proba([1])["yes"]
    step = (280 - 200) / (400 / 4)  # the gradient over the curvature, at even odds
    assert abs(log(chance / (1 - chance)) - step * 5 / 16) < 0.03


def test_probabilities_approach_the_shares_in_the_rows():
    shares = {"p": (6, 3, 1), "q": (1, 1, 8)}
    rows = [[x, y] for x in "pq" for y, count in zip("abc", shares[x]) for _ in range(40 * count)]
    model = id3.train(table(rows), "boost")
    for x in "pq":
        chances = model.predict_proba([x])
        assert all([abs(chances[y] - count / 10) < 0.06 for y, count in zip("abc", shares[x])]), chances


def test_it_stops_by_itself_on_noise_and_on_a_solved_table():
    noise = id3.train(table([[n % 2, "ab"[n // 2 % 2]] for n in range(200)]), "boost")
    assert noise.node_count == 1 and abs(noise.predict_proba([0])["a"] - 0.5) < 0.01
    solved = id3.train(table([[n, "ab"[n > 4]] for n in list(range(10)) * 20]), "boost")
    assert len(solved.roots) < 30 and solved.predict_proba([9])["b"] > 0.95


def test_tiny_tables_and_one_class():
    for labels in "a", "ab", "aab", "abc", "aabbcc":
        rows = [[ord(label), label] for label in labels]
        model = id3.from_bytes(id3.train(table(rows), "boost").to_bytes())
        assert accuracy(model, rows) == 1, labels


def test_parity_is_found_though_no_column_helps_alone():
    rows = [[a, b, c, "odd" if (a + b + c) % 2 else "even"] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    assert accuracy(id3.train(table(rows * 10), "boost"), rows) == 1


def test_a_sweep_is_used_if_nothing_else_helps():
    rows = [[100 + 10 * n, 7, "ab"[n > 40]] for n in range(100)]
    assert accuracy(id3.train(table(rows), "boost"), rows) == 1


def test_missing_values_and_groups_of_categories():
    def rule(row, random):
        return "x" if row[0] < 20 or row[1] % 7 in (1, 4, 5) else "y"

    rows = [[None if a < 20 else a, "w%d" % (b % 7), y] for a, b, y in numbers(300, rule, 2)]
    assert accuracy(id3.train(table(rows), "boost"), rows) == 1


def test_class_weights_move_the_odds_by_their_ratio():
    rows = table([[n % 2, "rare" if n % 22 < 2 else "usual"] for n in range(440)])
    for weight, odds in ((None, 0.1), ("balanced", 1), ({"rare": 30}, 3)):
        chances = id3.train(rows, "boost", class_weight=weight).predict_proba([0])
        assert abs(log(chances["rare"] / chances["usual"] / odds)) < 0.1


def test_a_curve_is_followed_closely():
    rows = [[n / 50, exp(n / 50) + 0.001] for n in range(150)]
    model = id3.train(table(rows), "boost")
    assert sum([abs(model.predict([x]) - y) for x, y in rows]) / 150 < 0.2  # of a range of 19


def test_the_bytes_do_not_depend_on_memory():
    for name, options in (("penguins", {}), ("penguins", {"label": "year", "label_type": float})):
        models = []
        for memory in None, 2048:
            with id3.read_csv(dataset(name), memory=memory, **options) as rows:
                assert rows.store.on_flash == bool(memory)
                models += [id3.train(rows, "boost", trees=3).to_bytes() for _ in range(2)]
        assert len(set(models)) == 1


def test_a_sample_stands_for_a_long_table():
    from id3.learn import gradients

    def rule(row, random):
        return "rare" if row[0] == 7 else "usual"

    rows = numbers(17_000, rule, 1)
    residuals = gradients.Residuals(table(rows), Random(0), None)
    assert residuals.most < len(rows)
    model = id3.train(residuals.table, "boost", trees=4, class_weight="balanced")
    assert [n for n in range(100) if model.predict([n]) == "rare"] == [7]


def test_limits_on_each_tree_and_on_their_number():
    rows = table(numbers(200, slope))
    assert id3.train(rows, "boost", trees=5, max_depth=1).node_count == 15
    assert id3.train(rows, "boost", trees=5, max_nodes=6).node_count == 15
    assert id3.train(rows, "boost", max_nodes=2).node_count == 1
    with raises(ValueError, "'binary' or 'subset'"):
        id3.train(rows, "boost", split="multiway")
