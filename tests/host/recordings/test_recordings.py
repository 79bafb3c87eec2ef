"""From recordings to labels, as users type it."""

import json
import random
import shutil
from array import array
from pathlib import Path

import numpy
import pytest
from click.testing import CliRunner

import id3
from id3.model import nodes
from id3host import demo, shipped
from id3host.cli import main
from id3host.files import FileError, Format, Roles
from id3host.recordings.reading import read_recordings
from id3host.recordings.recipe import Recipe, design

GESTURES = shipped.GESTURES
QUICK = ("--window", 32, "--hop", 32, "--trees", 4)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "gestures.id3"
    assert "Accuracy" in run("train", GESTURES, *QUICK, "-o", path).stdout
    return path


def run(*arguments, code=0, typed=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def facts(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def write(path, header, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(
        "\n".join([header] * bool(header) + [",".join(map(str, row)) for row in rows]) + "\n"
    )


def noise(count, size=100, seed=0, axes=2):
    chance = random.Random(seed)
    return [[chance.randint(-size, size) for _ in range(axes)] for _ in range(count)]


def timed(times, rows=None):
    return [[time, *row] for time, row in zip(times, rows or noise(len(times)), strict=True)]


def read(path, **roles):
    return read_recordings(Path(path), Roles(**roles), Format())


def shape(found):
    return [(each.label, each.first, found.length(each)) for each in found.stretches]


def test_a_class_is_a_subfolder_or_a_stem():
    for name in (
        "open1",
        "open_2",
        "close (1)",
        "close_2024-12-01T1605",
        "wave/1",
        "wave/left",
        ".git/x",
        "README",
    ):
        write(f"door/{name}.csv", "x,y", noise(20))
    found = read("door")
    assert [each.label for each in found.stretches] == ["close", "close", "open", "open", "wave", "wave"]
    assert len({each.recording for each in found.stretches}) == 6


@pytest.mark.parametrize("inner", ["train/walk/1.csv", "train/walk1.csv", "anna/walk/1.csv"])
def test_a_folder_of_folders_is_not_taken_for_classes(inner):
    write(f"all/{inner}", "x,y", noise(20))
    with pytest.raises(FileError, match="is not one class's recordings"):
        read("all")


@pytest.mark.parametrize(
    ("name", "times", "rate"),
    [
        ("time", [n / 50 for n in range(99)], "50 Hz"),
        ("millis", [7000 + n * 5 // 4 for n in range(99)], "803.3 Hz"),
        ("t_us", [10_000 * n + n % 3 * 900 for n in range(99)], "99.82 Hz"),
        ("when", [f"2024-12-01 16:05:{n / 25:06.3f}" for n in range(99)], "25 Hz"),
        ("zeit", [20 * n for n in range(99)], "a sample every 20"),
        ("n", list(range(99)), "None"),
        ("timestamp", [1733069145 + n // 40 for n in range(99)], "None"),
    ],
)
def test_a_clock_gives_the_rate_and_is_never_an_axis(name, times, rate):
    write("set/a.csv", f"{name},x,y", timed(times))
    found = read("set")
    assert (found.axes, str(found.period), shape(found)) == (["x", "y"], rate, [("a", 0, 99)])


def test_a_reading_that_rises_in_one_recording_is_still_an_axis():
    write("set/lift.csv", "height,x,y", timed(range(50)))
    write("set/rest.csv", "height,x,y", noise(50, axes=3))
    assert read("set").axes == ["height", "x", "y"]


def test_stretches_end_at_gaps_restarts_missing_readings_and_changes_of_label():
    rows = timed([*range(0, 600, 10), *range(610, 1000, 10), *range(0, 1010, 10)])
    rows[120][2] = ""
    labels = ["walk"] * 150 + ["run"] * 30 + [""] * 5 + ["walk"] * 15
    write("log.csv", "ms,x,y,what", [[*row, label] for row, label in zip(rows, labels, strict=True)])
    found = read("log.csv")
    walks = [("walk", 0, 60), ("walk", 60, 39), ("walk", 99, 21), ("walk", 121, 29)]
    assert shape(found) == [*walks, ("run", 150, 30), ("walk", 185, 15)]
    assert len({each.recording for each in found.stretches}) == 3
    assert list(found.stretches[1].readings[:2]) == rows[60][1:]


def test_a_log_without_a_header_may_have_codes_for_labels():
    write("log.csv", "", [[*row, n // 40 % 2] for n, row in enumerate(timed(range(0, 1200, 10)))])
    found = read("log.csv")
    assert (len(found.axes), shape(found)) == (2, [("0", 0, 40), ("1", 40, 40), ("0", 80, 40)])


def test_a_column_that_is_left_out_is_named_once():
    for name in "ab":
        write(f"set/{name}.csv", "who,x,y", timed(["anna"] * 20))
    assert read("set").notes == [
        "a.csv: column who is left out: it does not hold readings (and the like in 1 more)"
    ]


def test_a_person_or_a_labels_code_is_no_axis_and_ends_a_stretch():
    rows = [[1 + n // 30, *row, n // 60, "ab"[n // 60]] for n, row in enumerate(noise(120))]
    write("log.csv", "user,x,y,label_id,label", rows)
    found = read("log.csv")
    assert (found.axes, shape(found)) == (
        ["x", "y"],
        [("a", 0, 30), ("a", 30, 30), ("b", 60, 30), ("b", 90, 30)],
    )


def test_one_axis_without_a_header_is_enough():
    for label, size in (("calm", 5), ("wild", 500)):
        write(f"set/{label}.txt", "", noise(200, size, axes=1))
    assert facts("train", "set", "--window", 8, "--trees", 3, "-o", "m.id3")["accuracy"] > 0.9
    assert set(run("predict", "m.id3", "set/wild.txt").stdout.split()) == {"wild"}


def test_axes_are_matched_by_name():
    write("set/a.csv", "x,y", [[1, 2], [1, 3]])
    write("set/b.csv", "time,Y,X", [[0, 2, 1], [1, 3, 1]])
    assert [list(each.readings) for each in read("set").stretches] == [[1, 2, 1, 3]] * 2


def test_unequal_rates_and_axes_name_the_files():
    for name, step in (("a/1", 10), ("a/2", 10), ("b/1", 20)):
        write(f"set/{name}.csv", "ms,x,y", timed(range(0, 50 * step, step)))
    refusal = run("train", "set", "--window", 8, code=1).stderr
    assert "unequal rates: 100 Hz in a/1.csv, a/2.csv; 50 Hz in b/1.csv" in refusal
    write("set/b/1.csv", "x,y,z", noise(50, axes=3))
    refusal = run("train", "set", "--window", 8, code=1).stderr
    assert "unequal axes: x, y in a/1.csv, a/2.csv; x, y, z in b/1.csv" in refusal


def test_what_cannot_be_learned_is_refused_with_its_cause():
    write("set/tap/1.csv", "x,y", noise(20))
    assert "every recording is of tap" in run("train", "set", "--window", 8, code=1).stderr
    write("set/wave/1.csv", "x,y", noise(50))
    assert "longest unbroken stretch of tap has 20" in run("eval", "set", "--window", 32, code=1).stderr
    assert "no column holds the labels" in run("eval", "set/tap/1.csv", "--window", 8, code=1).stderr
    assert "--hop needs --window" in run("train", "set", "--hop", 8, code=2).stderr


def test_features_are_scaled_readings_and_share_windows_values():
    rows = noise(48, 12_000, axes=3)
    readings = array("d", [value for row in rows for value in row])
    recipe = design(["x", "y", "z"], 32, 16, [readings], None)
    window = id3.Window("xyz", 32)
    expected = [window.features() for row in rows if window.add(row)][::16]
    for found, features in zip(recipe.rows(readings), expected, strict=True):
        by_name = dict(zip(recipe.names(), found, strict=True))
        assert all(
            by_name[name] == value
            for name, value in zip(window.names, features, strict=True)
            if "cross" not in name
        )
    assert by_name["magnitude_mean"] == pytest.approx(numpy.linalg.norm(rows[16:], axis=1).mean(), abs=3)

    small = array("d", [value / 4096 for value in readings])
    assert list(design("xyz", 32, 16, [small], None).rows(small)) == list(recipe.rows(readings))


def test_neither_an_offset_nor_a_glitch_costs_the_detail():
    for level, glitch in ((101_325, 101_325), (0, 1e9)):
        readings = array("d", [level + 0.25 * (n % 2) for n in range(2000)] + [glitch])
        recipe = design(["pressure"], 8, 8, [readings], None)
        change = next(recipe.rows(readings))[recipe.names().index("pressure_change")]
        assert change == 0.25 * 2 ** recipe.signals[0].shift > 100


@pytest.mark.parametrize(
    ("axes", "magnitudes"),
    [
        ("ax ay az gx gy gz", ["a", "g"]),
        ("temp acc_x[mg] acc_y[mg] acc_z[mg]", ["acc"]),
        ("axis1 axis2 axis3 axis4 axis5 axis6", ["axis1", "axis4"]),
        ("x y z magnitude", ["x"]),
        ("red green blue", []),
    ],
)
def test_a_narrowed_recipe_gives_the_same_features(axes, magnitudes):
    axes = axes.split()
    readings = array("d", [value / 7 for row in noise(40, axes=len(axes)) for value in row])
    recipe = design(axes, 32, 8, [readings], None)
    names, rows = recipe.names(), list(recipe.rows(readings))
    assert len(set(names)) == len(names)
    assert [name.removesuffix("_magnitude_mean") for name in names if "_magnitude_mean" in name] == magnitudes
    chance = random.Random(1)
    for count in (1, 1, 1, 2, 2, 5, 20):
        kept = sorted(chance.sample(range(len(names)), count))
        narrow = Recipe.from_bytes(recipe.narrowed(kept).to_bytes(), count)
        assert narrow.names() == [names[at] for at in kept]
        assert list(map(list, narrow.rows(readings))) == [[row[at] for at in kept] for row in rows]


def test_folds_hold_out_whole_recordings():
    # Each recording has a level of its own, which gives its label away only to a model that saw part of it.
    for number in range(12):
        rows = [[1000 * number + x, y] for x, y in noise(8) * 12]
        write(f"set/{'ab'[number % 2]}{number}.csv", "x,y", rows)
    options = ("--window", 8, "--hop", 8, "--algorithm", "cart", "--folds", 4)
    assert facts("eval", "set", *options)["accuracy"] < 0.65
    assert facts("eval", "set", *options, "--folds-by", "random")["accuracy"] > 0.8


def test_folds_can_hold_out_people():
    rows = [
        [*row, person, label]
        for person in range(3)
        for label, size in (("calm", 10), ("wild", 99)) * 2
        for row in noise(24, size, person)
    ]
    write("log.csv", "x,y,person,label", rows)
    shown = run("eval", "log.csv", "--window", 8, "--trees", 3, "--folds-by", "person")
    assert "3 folds" in shown.stdout
    assert "of x, y;" in shown.stderr


def test_a_model_keeps_only_the_features_that_it_tests(model):
    tree = id3.load(model)
    assert nodes.tested(tree) == list(range(len(tree.columns)))
    assert Recipe.from_bytes(tree.recipe, len(tree.columns)).names() == [each.name for each in tree.columns]
    assert facts("eval", GESTURES, "--model", model)["accuracy"] > 0.95


@pytest.mark.parametrize("algorithm", ["forest", "cart"])
def test_max_bytes_counts_the_recipe(algorithm):
    run("train", GESTURES, "--window", 32, "--algorithm", algorithm, "--max-bytes", 700, "-o", "m.id3")
    assert Path("m.id3").stat().st_size <= 700


def test_the_command_a_feed_a_board_and_the_stream_give_each_window_one_label(model):
    lines = [
        line
        for name in ("knock/1", "still/2", "circle/3")
        for line in (GESTURES / f"{name}.csv").read_text().split()[1:]
    ]
    readings = [[int(value) for value in line.split(",")[1:]] for line in lines]
    write("walk.csv", "z,x,y", [[z, x, y] for x, y, z in readings])
    sample, push = id3.load(model).stream("h")
    expected = []
    for sample[0], sample[1], sample[2] in readings:
        expected += filter(None, [push()])
    assert (len(expected), {"knock", "still", "circle"} - set(expected)) == (600 // 32, set())
    assert run("predict", model, "walk.csv").stdout.split() == expected
    assert run("predict", model, "-", typed=Path("walk.csv").read_text()).stdout.split() == expected
    assert run("predict", model, "walk.csv", "--board", "virtual").stdout.split() == expected
    assert facts("predict", model, "walk.csv")["lines"] == list(range(1, 570, 32))


def test_recordings_that_do_not_suit_a_model_are_refused(model):
    write("fast.csv", "time,x,y,z", timed([n / 100 for n in range(99)], noise(99, axes=3)))
    assert "trained at 50 Hz, but this is at 100 Hz" in run("predict", model, "fast.csv", code=1).stderr
    write("flat.csv", "x,y", noise(99))
    assert "needs readings of x, y, z" in run("predict", model, "flat.csv", code=1).stderr
    write("brief.csv", "x,y,z", noise(9, axes=3))
    assert "a window takes 32 samples" in run("predict", model, "brief.csv", code=1).stderr


@pytest.mark.parametrize(
    "words",
    [
        ("healthy", "--no-label"),
        ("healthy", "--algorithm", "anomaly"),
        ("healthy/hum.csv", "--false-alarms", 0.01),
    ],
)
def test_healthy_recordings_alone_teach_what_is_normal(words):
    write("healthy/hum.csv", "x,y", noise(800))
    write("fault.csv", "x,y", noise(64, 400))
    run("train", *words, "--window", 16, "--hop", 16, "--test", "fault.csv", "-o", "m.id3")
    assert run("predict", "m.id3", "fault.csv").stdout.split() == ["anomaly"] * 4
    assert run("predict", "m.id3", "healthy").stdout.split().count("normal") > 45


def test_a_test_folder_may_lack_classes():
    Path("later").mkdir()
    for number in (3, 4):
        shutil.copy(GESTURES / f"shake/{number}.csv", f"later/shake{number}.csv")
    assert facts("eval", GESTURES, *QUICK, "--test", "later")["accuracy"] == 1
    assert facts("train", GESTURES, *QUICK, "--test", "later", "-o", "m.id3")["accuracy"] == 1


def test_the_report_plots_signals_and_labels_and_keeps_text_as_text():
    for label, size in (("calm", 5), ("R&D", 500)):
        for number in (1, 2):
            write(f"set/{label}/{number}.csv", "<b>,y", noise(40, size, number))
    run("report", "set", "--window", 8, "--trees", 2, "--repeats", 1, "-o", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    signals, timeline = (
        page.split(f'id="{name}"')[1].split("</section>")[0] for name in ("signals", "timeline")
    )
    assert (signals.count("<figure>"), signals.count("<polyline"), timeline.count("<svg")) == (2, 4, 4)
    assert "&lt;b&gt;</span>" in signals
    assert "R&amp;D/2.csv" in timeline


def test_the_demo_goes_from_recording_to_naming():
    shown = CliRunner().invoke(demo.main, ["gestures"], catch_exceptions=False).stdout
    assert "Accuracy" in shown
    said = [line.split()[-1] for line in shown.splitlines() if "the board:" in line]
    assert said == ["still", "shake", "circle", "knock", "still"]


def test_a_boards_stream_of_decimals_agrees_with_the_command(board):
    # The classes differ little, so that many windows lie near a threshold.
    for number in range(4):
        rows = noise(300, 1000 + number % 2 * 30, number, axes=3)
        write(
            f"set/{'ab'[number % 2]}{number}.csv", "x,y,z", [[value / 1013 for value in row] for row in rows]
        )
    run("train", "set", "--window", 16, "--trees", 5, "--test", "set", "-o", "m.id3")
    write("later.csv", "", [[round(value / 1013, 4) for value in row] for row in noise(400, 1015, 9, axes=3)])
    for name in ("m.id3", "later.csv"):
        board.upload(Path(name).read_bytes(), name)
    board.add_module(Path(__file__).with_name("streamed_on_board.py"))
    expected = run("predict", "m.id3", "later.csv").stdout.split()
    assert board.call("streamed_on_board.labels", "m.id3", "later.csv") == expected
    assert (len(expected), set(expected)) == (49, {"a", "b"})


@pytest.mark.parametrize(
    ("name", "times", "rate"),
    [
        ("time", [45123.4 + n / 8640000 for n in range(201)], "100 Hz"),
        ("zeit", [f"{n / 200:.2f}" for n in range(201)], "200 Hz"),
        ("zeit", [1733069145 + n // 50 for n in range(201)], "None"),
        ("zeit", [n // 4 * 40 + n % 4 for n in range(201)], "a sample every 10"),
        ("ms", [n // 8 * 80 + n % 8 for n in range(201)], "100 Hz"),
        ("time", [f"05:{n / 50:06.3f}" for n in range(201)], "50 Hz"),
        ("time", [f"16:05:{n / 50:06.3f}" * (n != 7) for n in range(201)], "50 Hz"),
    ],
)
def test_a_clock_may_be_coarse_read_by_the_packet_or_in_days(name, times, rate):
    write("set/a.csv", f"{name},x,y", timed(times))
    found = read("set")
    assert (found.axes, str(found.period), shape(found)) == (["x", "y"], rate, [("a", 0, 201)])


@pytest.mark.parametrize("name", ["time", "ms"])
def test_a_log_with_the_newest_sample_first_is_refused(name):
    write("set/a.csv", f"{name},x,y", timed(range(990, 0, -10)))
    with pytest.raises(FileError, match="time runs backwards"):
        read("set")


def test_a_rate_that_changes_within_a_log_is_noted():
    rows = timed([*range(0, 500, 10), *range(500, 1500, 20)])
    write("log.csv", "ms,x,y,label", [[*row, "ab"[n // 50]] for n, row in enumerate(rows)])
    assert "100 Hz to 50 Hz" in read("log.csv").notes[0]


def test_a_code_under_any_name_is_no_axis():
    write("log.csv", "", [[n // 128, ("up", "down")[n // 128], *row] for n, row in enumerate(noise(256))])
    assert read("log.csv").axes == ["column3", "column4"]
    assert "of column1, column3" in run("train", "log.csv", *QUICK, "--numeric", "column1").stderr
    run("train", "log.csv", *QUICK, "-o", "m.id3")
    labels = run("predict", "m.id3", "log.csv").stdout.split()
    assert len(labels) == 8
    assert run("predict", "m.id3", "-", typed=Path("log.csv").read_text()).stdout.split() == labels


def test_edge_impulses_ids_are_no_part_of_a_class():
    for name in ("idle.3k1f9a0b.ingestion-7f", "idle.3k1f9zz1.ingestion-8c", "wave.3k20aa7q"):
        write(f"set/{name}.csv", "x,y", noise(20))
    assert [each.label for each in read("set").stretches] == ["idle", "idle", "wave"]


@pytest.mark.parametrize(
    ("axes", "magnitudes"), [("zeit x y z", 1), ("x y z xg yg zg", 2), ("x yaw zoom", 0)]
)
def test_an_axis_is_part_of_one_magnitude_at_most(axes, magnitudes):
    axes = axes.split()
    recipe = design(axes, 8, 8, [[0] * len(axes) + [1] * len(axes)], None)
    assert len(recipe.signals) == len(axes) + magnitudes
    assert len(set(recipe.names())) == len(recipe.features)


@pytest.mark.parametrize("offsets", [(8_000_000,) * 3, (0, 0, 1_000_000)])
def test_three_axes_keep_their_detail_beside_a_large_offset(offsets):
    readings = [offset + n % 2 * 4 for n in range(8) for offset in offsets]
    recipe = design(["ch1", "ch2", "ch3"], 8, 8, [readings], None)
    assert dict(zip(recipe.names(), next(recipe.rows(readings)), strict=True))["ch1_range"] >= 32


def test_a_reading_that_drifts_or_stands_alone_is_no_clock():
    write("set/a.csv", "x,y,heat", [[*row, 20 + n // 5] for n, row in enumerate(noise(200))])
    assert read("set").axes == ["x", "y", "heat"]
    run("record", "a", "-", "-o", "ramp", typed="".join(f"{500 + n}\n" for n in range(50)))
    assert read("ramp").axes == ["axis1"]


def test_healthy_windows_too_few_for_folds_still_give_a_model():
    write("fan.csv", "x,y", noise(8 * 32))
    assert "too few windows" in run("train", "fan.csv", *QUICK[:4], "--no-label", "-o", "m.id3").stderr
    assert id3.load("m.id3").algorithm == "anomaly"


@pytest.mark.parametrize("command", ["trace", "gains"])
def test_gains_need_a_label(command):
    assert "--no-label" in run(command, "tennis", "--no-label", code=2).stderr
