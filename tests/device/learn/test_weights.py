"""class_weight, against tables whose rows are repeated and against plain arithmetic."""

from support import raises

import id3
from id3.base.random import Random

ALGORITHMS = ("auto", "id3", "cart", "forest", "evolve")


def rare_faults(seed, count):
    """Faults come only when x is 7 or more, and even there just one time in four."""
    below = Random(seed).below
    rows = [[below(10), below(4)] for _ in range(count)]
    return [[x, z, "fault" if x > 6 and not below(4) else "ok"] for x, z in rows]


def train(rows, algorithm, **options):
    if algorithm == "evolve":
        options["generations"] = 2
    return id3.train(id3.Table(["x", "z", "y"], rows), algorithm, **options)


def test_balanced_weights_find_the_rare_class():
    rows = rare_faults(1, 600)
    for algorithm in ALGORITHMS:
        for class_weight, answer in ((None, "ok"), ("balanced", "fault"), ({"fault": 12}, "fault")):
            model = id3.from_bytes(train(rows, algorithm, class_weight=class_weight).to_bytes())
            answers = [model.predict([x, z]) for x in (7, 8, 9) for z in range(4)]
            assert answers.count(answer) >= 10, (algorithm, class_weight)
            assert model.predict([2, 1]) == "ok"
            shares = model.predict_proba([8, 1])
            assert shares[model.predict([8, 1])] == max(shares.values())


def test_a_weight_acts_as_repeating_the_rows():
    for seed in range(4):
        below = Random(seed).below
        rows = [[below(12), below(12)] for _ in range(200)]
        rows = [[x, z, "abc"[(x + 2 * z + below(14)) // 16]] for x, z in rows]
        repeated = rows + [row for row in rows if row[2] == "c"] * 2
        for algorithm in ("id3", "cart"):
            weighted = train(rows, algorithm, class_weight={"c": 3}, max_depth=2)
            plain = train(repeated, algorithm, max_depth=2)
            assert all([weighted.predict(row[:2]) == plain.predict(row[:2]) for row in rows])


def test_one_very_rare_class_does_not_hide_the_others():
    below = Random(3).below
    rows = [[x, z, "a" if (x > 4) == (z > 2) else "b"] for x, z in [(below(8), below(9)) for _ in range(900)]]
    model = train(rows + [[20, 20, "c"]] * 2, "auto", class_weight="balanced")
    assert all([model.predict(row[:2]) == row[2] for row in rows])
    assert model.predict([20, 20]) == "c"


def test_bad_weights_are_named():
    rows = rare_faults(1, 40)
    for class_weight, text in (
        ("even", "'balanced'"),
        ({"Fault": 2}, "'Fault'"),
        ({"ok": 0}, "above 0"),
        (3, "dict"),
    ):
        with raises(ValueError, text):
            train(rows, "auto", class_weight=class_weight)
