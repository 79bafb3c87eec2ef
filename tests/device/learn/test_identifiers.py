"""What cannot come again is set aside, whatever its name; a sensor is kept, whatever its name."""

from support import dataset

import id3
from id3.base.random import Random
from id3.learn.identifiers import usable

ROWS = 60
THIRD = ROWS // 3


def table_with(name, value, rows=ROWS, **options):
    """Three classes recorded one after another, with a noisy sensor and the column under test."""
    random = Random(rows)
    made = (
        [value(row), random.below(10) + 7 * (3 * row // rows), ("rest", "walk", "jump")[3 * row // rows]]
        for row in range(rows)
    )
    return id3.Table([name, "sensor", "state"], made, **options)


def is_set_aside(*arguments, **options):
    columns, notes = usable(table_with(*arguments, **options))
    assert len(notes) == 2 - len(columns)
    return columns == [1]


def sorted_readings(seed, rows=ROWS, spread=100000):
    random = Random(seed)
    return sorted([random.below(spread) for _ in range(rows)])


def test_a_clock_is_set_aside_under_any_name():
    for value in (
        lambda row: row + 1,
        lambda row: 5000 - 3 * row,
        lambda row: "%d.%02d" % divmod(310 + 25 * row, 100),
        lambda row: 200 * row + row * row % 7,  # with jitter
        lambda row: 200 * row + 90000 * (row // THIRD),  # with pauses
        lambda row: 200 * (row % THIRD) + (50000, 900, 23000)[row // THIRD],  # started again
        lambda row: 200 * (row % THIRD),
        lambda row: row * 10 // 43,  # several rows a tick
        lambda row: None if row % 11 == 5 else row,
        lambda row: 1700000000 + 90000 * row + row * row * 977 % 80000,
        lambda row: 20250310 + 2 * (row // THIRD),
        lambda row: "2025-03-%02d" % (1 + row // THIRD),
        lambda row: "%d/3/25" % (1 + row % 3),
        lambda row: "9:15:%02d" % (row // 4),
        lambda row: "09:%02d" % (row // 4),
    ):
        assert is_set_aside("v", value), value(7)


def test_a_long_clock_is_found_in_its_bins_and_on_flash():
    for value in (lambda row: 20 * row + row * row % 5, lambda row: 20 * (row % 400) + 7 * (row // 400)):
        assert is_set_aside("v", value, 1200)
    assert is_set_aside("v", lambda row: row, 1200, memory=4096)


def test_a_recordings_name_is_set_aside():
    for name, value in (
        ("v", lambda row: "log%d" % (row // 10)),
        ("v", lambda row: "%s.csv" % "abcdef"[row // 10]),
        ("v", lambda row: ("rest_mon", "walk_tue", "jump_sat")[row // THIRD]),
        ("session", lambda row: ("ann", "bob", "cy")[row // THIRD]),
        ("Run", lambda row: row // THIRD),
    ):
        assert is_set_aside(name, value), value(7)


def test_words_that_mostly_differ_are_set_aside():
    assert is_set_aside("v", lambda row: "C%d" % (row * 7 % 40))
    assert not is_set_aside("v", lambda row: "C%d" % (row * 7 % 12))


def test_uneven_times_and_shuffled_numbers_need_their_names():
    times = sorted_readings(1)
    assert is_set_aside("Time (ms)", lambda row: times[row]) and not is_set_aside(
        "rise time", lambda row: times[row]
    )
    assert is_set_aside("PassengerId", lambda row: row * 7 % ROWS) and not is_set_aside(
        "acid", lambda row: row * 7 % ROWS
    )


def test_a_sensor_is_kept_under_any_name():
    for seed, name in enumerate(("NO", "Id", "pulse_ms", "speed (m/s)", "uv_index", "n", "T", "ms")):
        for rows, spread in ((ROWS, 100000), (ROWS, 25), (300, 100000)):
            values = sorted_readings(seed, rows, spread)
            assert not is_set_aside(name, lambda row: "%de-2" % values[row], rows), (name, rows, spread)  # noqa: B023
        assert not is_set_aside(name, lambda row: "%d.5" % (row * 37 % 61))


def test_categories_that_part_the_classes_are_kept():
    for words in (("red", "green", "blue"), ("10-19", "20-29", "30-39"), ("0", "1", "2")):
        assert not is_set_aside("v", lambda row: words[row // THIRD])  # noqa: B023


def test_a_grid_of_settings_is_kept():
    rows = [[x, y, x + y > 11] for x in range(12) for y in range(12)]
    assert usable(id3.Table(["x", "y", "ok"], rows)) == ([0, 1], [])


def test_a_sweep_is_kept_for_a_number_to_predict():
    table = id3.Table(["v", "id", "y"], [[n, n, n * n] for n in range(30)], label_type=float)
    assert usable(table)[0] == [0]


def test_a_doubtful_column_that_is_used_after_all_gets_a_note():
    tree = id3.train(id3.Table(["v", "z", "y"], [[n, n % 2, n > 11] for n in range(30)]))
    assert str(tree).startswith("v ") and "'v' is used for want of a better column" in tree.notes[0]


def test_ordinary_tables_keep_every_column():
    for name in ("iris", "penguins", "play_tennis"):
        assert usable(id3.read_csv(dataset(name)))[1] == []


def test_a_clock_is_set_aside_though_its_loop_is_often_held_up():
    for rows in (60, 600):
        random, times = Random(rows), [0]
        for _ in range(rows):
            times.append(times[-1] + (10 + random.below(2) if random.below(5) else 60))
        assert is_set_aside("q", lambda row, times=times: times[row], rows)


def test_a_counter_is_set_aside_though_it_wraps_within_a_class():
    assert is_set_aside("q", lambda row: (230 + row) % 256)


def test_a_file_name_is_set_aside_when_the_label_is_a_number():
    rows = [["take%d.csv" % (row // 10), row * 7 % 11, row // 10 + 0.5] for row in range(ROWS)]
    assert usable(id3.Table(["q", "sensor", "level"], rows))[0] == [1]


def test_a_spreadsheets_serial_time_is_set_aside_and_sorted_readings_near_it_are_not():
    for name in ("when", "time"):
        assert is_set_aside(name, lambda row: "45123.%04d" % (4167 + row + 150 * (row // THIRD)))
    readings = sorted_readings(1, spread=300)
    assert not is_set_aside("level", lambda row: 45000 + readings[row])
