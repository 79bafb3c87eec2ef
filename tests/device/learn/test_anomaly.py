"""`algorithm="anomaly"`: what it catches, how often it is wrong, and that every form of it agrees."""

from binascii import crc32

from support import ON_BOARD, dataset, raises, skip

import id3
from id3.base.random import Random

NAMES = ["speed", "current", "mode"]


def noise(random):
    return sum([random.below(201) - 100 for _ in range(3)])  # a spread of 100


def pump(count, seed=1):
    """A machine that idles or works, so that its columns only make sense together."""
    random, rows = Random(seed), []
    for _ in range(count):
        works = random.below(2)
        speed, current = 1000 + 2000 * works + noise(random), 3000 + 5000 * works + 2 * noise(random)
        rows.append([speed, current / 1024, ("idle", "work")[works]])
    return rows


def train(rows, names=NAMES, memory=None, **options):
    return id3.train(id3.Table(names, rows, label=False, memory=memory), algorithm="anomaly", **options)


def alarms(model, rows):
    return [model.predict(row) for row in rows].count("anomaly")


def test_values_that_are_healthy_apart_are_an_anomaly_together():
    model = train(pump(120))
    assert [model.predict(row) for row in ([1000, 3, "idle"], [3000, 7.8, "work"])] == ["normal"] * 2
    assert (
        alarms(model, [[1000, 7.8, "idle"], [2000, 5.4, "work"], [3000, 7.8, "off"], [9e30, 3, "idle"]]) == 4
    )
    scores = [model.anomaly_score([3000, current, "work"]) for current in (7.8, 8.6, 12, 100)]
    assert scores[0] < scores[1] < scores[2] < scores[3] and scores[0] < 1 < scores[2]


def test_explain_names_only_the_columns_that_are_off():
    model = train(pump(120))
    said = model.explain({"speed": 3000, "current": 15, "mode": "work"})
    assert said.startswith("current = 15 is high (usually ") and "anomaly" in said
    assert "speed" not in said and "mode" not in said
    assert model.explain([-500, 3, "idle"]).startswith("speed = -500 is low")
    assert model.explain([1000, 3, "off"]).startswith("mode has a word never seen (usually idle)")
    assert "so it is normal" in model.explain([1000, 3, "idle"])
    assert "mode work" in str(model)


def test_a_missing_value_is_an_anomaly_unless_healthy_rows_had_some():
    rows = pump(120)
    assert train(rows).explain([None, 3, "idle"]).startswith("speed is missing")
    for row in rows[::10]:
        row[0] = row[2] = None
    model = train(rows)
    assert (model.predict([None, 3, None]), model.predict([None, 30, None])) == ("normal", "anomaly")


def test_false_alarms_follow_what_was_asked():
    rows, later = pump(300), pump(600, 2)
    assert alarms(train(rows, max_nodes=3), later) <= 24
    assert 40 < alarms(train(rows, max_nodes=3, false_alarms=0.2), later) <= 240


def test_a_small_table_gets_a_margin():
    later = pump(100, 99)
    models = [train(pump(20, seed)) for seed in range(6)]
    assert sum([alarms(model, later) for model in models]) <= 24
    assert "too few" in models[0].notes[0]


def test_near_copies_in_a_log_do_not_tighten_the_limit():
    def log(count, seed):
        random = Random(seed)
        return [[noise(random) for _ in range(4)] for _ in range(count)]

    copies = [[value + step for value in row] for row in log(12, 1) for step in range(20)]
    assert alarms(train(copies, list("abcd")), log(200, 2)) <= 8


def test_a_glitch_among_the_healthy_rows_blinds_no_column():
    for count, glitch in (40, -99999), (40, float("inf")), (500, 1e9):  # in a bin of its own, or with others
        rows = pump(count)
        rows[30][0] = glitch
        assert train(rows, max_nodes=2).predict([9000, 7.8, "work"]) == "anomaly"


def test_a_row_near_a_rare_state_is_explained_by_a_common_one():
    rows = [[row[0], 0] for row in pump(300)]
    for at in range(10, 300, 50):
        rows[at] = [1000, 30]
    model = train(rows, ["speed", "leak"], max_nodes=4, false_alarms=0.1)
    assert model.explain([1000, 30]).startswith("leak = 30 is high")


def test_constants_are_watched_and_row_numbers_and_empty_columns_are_not():
    rows = [[at, row[0], 0, 3.3, None] for at, row in enumerate(pump(160))]
    model = train(rows, ["row", "speed", "errors", "volts", "spare"], max_nodes=2)
    assert model.predict([9999, 1000, 0, 3.3, 5]) == "normal" and "'row' is not used" in model.notes[0]
    assert model.explain([0, 1000, 1, 3.3, None]).startswith("errors = 1 is high")
    assert model.explain([0, 1000, 0, 3, None]).startswith("volts = 3 is low")


def test_units_and_offsets_make_no_difference():
    speeds = [row[0] for row in pump(60)]
    for times, plus in (1, -2000), (1, 16_000_000), (2.0**-100, 0), (-(2.0**100), 0):
        model = train([[speed * times + plus] for speed in speeds], ["x"], false_alarms=0.1)
        assert [alarms(model, [[x * times + plus]]) for x in (-500, 1000, 2000, 3000, 4500)] == [
            1,
            0,
            1,
            0,
            1,
        ]


def test_the_bytes_are_the_same_everywhere_and_from_flash():
    models = []
    for memory in None, 2048:
        with id3.read_csv(dataset("penguins"), label=False, memory=memory) as table:
            assert table.store.on_flash == bool(memory)
            models.append(id3.train(table, algorithm="anomaly", max_nodes=3).to_bytes())
    assert models[0] == models[1] == id3.from_bytes(models[0]).to_bytes()
    assert crc32(models[0][:-4]) == 2456590041  # as on CPython


def test_max_bytes_takes_states_away():
    rows = pump(100)
    size = len(train(rows).to_bytes())
    smaller = train(rows, max_bytes=size - 1)
    assert len(smaller.to_bytes()) < size and smaller.predict([1000, 3, "off"]) == "anomaly"
    with raises(ValueError, "max_bytes=50 is too few"):
        train(rows, max_bytes=50)


def test_a_predictor_agrees_with_predict():
    random = Random(3)
    healthy = [[row[0] - 1200, int(row[1] * 100), row[2]] for row in pump(80)]
    model = train(healthy + [[None, 300, "idle"]], false_alarms=0.2)
    for typecode, missing in ("h", -1), ("H", 65535), ("i", -1), ("f", -2):
        inputs, predict = model.predictor(typecode, missing)
        for row in healthy:
            row = [row[0] if random.below(8) else None, row[1], row[2] if random.below(8) else "off"]
            if typecode != "H" or (row[0] or 0) >= 0:
                row[0] = None if row[0] == missing else row[0]
                inputs[0], inputs[1] = missing if row[0] is None else row[0], row[1]
                inputs[2] = model.code("mode", row[2])
                assert predict() == model.predict(row)


def test_a_predictor_allocates_nothing():
    if not ON_BOARD:
        skip("CPython's heap cannot be locked")
    import micropython

    inputs, predict = train(pump(30)).predictor("f")
    inputs[0] = 9e9
    micropython.heap_lock()
    try:
        answer = predict()
    finally:
        micropython.heap_unlock()
    assert answer == "anomaly"


def test_a_predictor_rounds_large_integers_as_floats_do():
    from id3.base.keys import key_of
    from id3.model.keying import keyer

    inputs, cells, make_keys = keyer(train([[row[0]] for row in pump(10)], ["x"]), "i", None)
    for number in 0, 1, -1, 2**24 + 1, 2**24 + 3, -(2**25) - 2, 2**25 + 3, 2**31 - 1, -(2**31):
        inputs[0] = number
        make_keys()
        assert cells[0] == key_of(number)


def test_numbers_that_would_lead_a_kernel_astray_are_refused():
    model = train(pump(40))
    numbers = model.answer.numbers
    for at, wrong in (0, 9), (1, 4), (2, 3), (5, 3), (6, 1), (8, 999), (9, 0), (18, 9), (25, 40_000):
        right, numbers[at] = numbers[at], wrong
        with raises(ValueError, "damaged"):
            id3.from_bytes(model.to_bytes())
        numbers[at] = right


def test_what_cannot_be_learnt_from_is_refused():
    with raises(ValueError, "label=False"):
        id3.train(id3.Table(NAMES, pump(20)), algorithm="anomaly")
    with raises(ValueError, "at least 8"):
        train(pump(7))
    with raises(ValueError, "false_alarms"):
        train(pump(20), false_alarms=2)
    with raises(ValueError, "max_depth"):
        train(pump(20), max_depth=2)
    with raises(ValueError, "algorithm='anomaly'"):
        id3.train(id3.Table(NAMES, pump(20))).anomaly_score([1, 2])
