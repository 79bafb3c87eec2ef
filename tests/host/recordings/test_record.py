"""`id3 record`, from a function on the virtual board and from a board that prints."""

import csv
import os
import threading
import time
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from id3host.board import open_board
from id3host.cli import main

SENSOR = b"""
import time
count = 0
def read():
    global count
    count += 1
    print("reading", count)
    return count, -0.25, 1e-3
def named():
    return {"b": 1, "a": 2}
def slow():
    time.sleep_ms(50)
    return 7
"""
BOARD = ("--board", "virtual")


@pytest.fixture(autouse=True)
def virtual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path / "board.img"))


@pytest.fixture
def sensor():
    with open_board("virtual") as board:
        board.upload(SENSOR, "/imu.py")


def record(*words, typed=None, code=0):
    result = CliRunner().invoke(
        main, ["record", "-o", "set", *map(str, words)], input=typed, catch_exceptions=False
    )
    assert result.exit_code == code, result.output
    return result


def rows(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


def lost_in(result):
    return int(result.stdout.split(" lost")[0].split()[-1].replace("none", "0"))


def test_each_sample_is_saved_with_its_time_or_counted_as_lost(sensor):
    result = record("shake", "imu.read", *BOARD, "--seconds", 1, "--rate", 40)
    header, *samples = rows("set/shake/1.csv")
    assert header == ["time_s", "x", "y", "z"]
    assert len(samples) + lost_in(result) == 40
    assert [row[1:] for row in samples] == [[str(n + 2), "-0.25", "0.001"] for n in range(len(samples))]
    assert {row[0] for row in samples} <= {f"{n / 40:g}" for n in range(40)}


def test_nothing_is_overwritten_and_the_folders_rate_and_axes_carry_on(sensor):
    Path("set/shake").mkdir(parents=True)
    first = "time_s,p,q,r\n" + "".join(f"{n / 20},1,{n % 3},3\n" for n in range(30))
    Path("set/shake/1.csv").write_text(first)
    for number in (2, 3):
        assert "at 20 Hz" in record("shake", "imu.read", *BOARD, "--seconds", 0.1).stdout
        assert rows(f"set/shake/{number}.csv")[0] == ["time_s", "p", "q", "r"]
    assert Path("set/shake/1.csv").read_text() == first
    assert "a reading has 2 values, but the folder's" in record("x", "imu.named", *BOARD, code=1).stderr


def test_a_sensor_too_slow_for_the_rate_loses_samples_and_says_so(sensor):
    result = record("hum", "imu.slow", *BOARD, "--seconds", 0.4)
    assert lost_in(result) == 41 - len(rows("set/hum/1.csv")) > 30
    assert "try a lower --rate" in result.stdout


def test_a_dict_names_its_axes(sensor):
    record("still", "imu.named", *BOARD, "--seconds", 0.1, "--rate", 10)
    assert rows("set/still/1.csv") == [["time_s", "a", "b"], ["0", "2", "1"]]


@pytest.mark.parametrize("label", ["../up", "a/b", "", ".", "tap "])
def test_a_label_stays_inside_the_folder(label):
    assert "cannot name a folder" in record(label, "-", code=2).stderr
    assert not Path("set").exists()


def test_printed_readings_keep_their_names_and_a_garbled_line_leaves_a_gap():
    lines = ["MPU6050 found at 0x68", *(f"ax:{n % 3},ay:-{n % 2}.5" for n in range(6)), "ax:1", "ax:7,ay:8"]
    result = record("tap", "-", "--rate", 10, typed="\n".join(lines) + "\n")
    saved = rows("set/tap/1.csv")
    assert (saved[:2], saved[-2:]) == (
        [["time_s", "ax", "ay"], ["0", "0", "-0.5"]],
        [["0.5", "2", "-1.5"], ["0.7", "7", "8"]],
    )
    assert lost_in(result) == 1


def test_a_printed_clock_tells_the_rate_and_the_losses():
    times = [*range(0, 300, 10), *range(330, 600, 10)]
    result = record("tap", "-", typed="ms\tlevel\n" + "".join(f"{ms}\t{ms % 7}\n" for ms in times))
    assert "57 samples at 100 Hz, 3 lost" in result.stdout
    assert rows("set/tap/1.csv")[:3] == [["ms", "level"], ["0", "0"], ["10", "3"]]


def test_a_source_without_readings_saves_nothing():
    assert "printed no lines of readings" in record("tap", "-", typed="hello\n" * 9, code=1).stderr
    assert not list(Path("set").rglob("*.csv"))


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_board_that_prints_on_a_port_is_timed_by_arrival():
    board, port = os.openpty()
    done = threading.Event()

    def arduino():
        started = time.monotonic()
        for number in count():
            if done.wait(started + number / 50 - time.monotonic()):
                return
            os.write(board, b"%d %d 512\r\n" % (100 + number % 5, number % 2))

    printing = threading.Thread(target=arduino)
    printing.start()
    try:
        record("wave", os.ttyname(port), "--seconds", 1.2)
    finally:
        done.set()
        printing.join()
        os.close(board)
        os.close(port)
    header, *samples = rows("set/wave/1.csv")
    assert header == ["time_s", "x", "y", "z"]
    assert [int(row[1]) for row in samples] == [
        100 + (int(samples[0][1]) + n) % 5 for n in range(len(samples))
    ]
    assert float(samples[1][0]) == pytest.approx(1 / 50, rel=0.5)
