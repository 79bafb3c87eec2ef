"""`id3 pull`, `id3 teach` and the teaching demos, on the virtual board or with stand-in pins."""

import csv
import json
import runpy
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import id3
from id3.teach.panel import QUIET_STEPS
from id3host import demo, shipped
from id3host.board import deploy, open_board
from id3host.cli import main

SENSOR = b"""
count = 0
def read():
    global count
    count += 1
    return [count * 10, 0.1]
def named():
    return {"b": 1, "a": "dark"}
def broken():
    return 1 // 0
"""


@pytest.fixture(scope="module")
def blank_image(tmp_path_factory):
    image = tmp_path_factory.mktemp("teaching") / "board.img"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ID3_VIRTUAL_IMAGE", str(image))
        with open_board("virtual") as board:
            deploy(board)
            board.upload(SENSOR, "/sensor.py")
    return image.read_bytes()


@pytest.fixture
def virtual(blank_image, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("board.img").write_bytes(blank_image)
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path / "board.img"))


def run(*words, typed=None, code=0, board=("--board", "virtual")):
    result = CliRunner().invoke(main, [*words, *board], input=typed, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def put_on_board(name, features, samples, suffix=""):
    Path("made").mkdir(exist_ok=True)
    learner = id3.Learner(f"made/{name}", features)
    for row, label in samples:
        learner.teach(row, label)
    with open_board("virtual") as board:
        board.upload(Path(f"made/{name}.samples").read_bytes(), f"/{name}.samples{suffix}")


def on_board(program):
    Path("program.py").write_text(program, encoding="utf-8")
    output = []
    with open_board("virtual") as board:
        board.run(Path("program.py"), output.append)
    return "".join(output).strip()


def test_teach_from_the_keyboard_then_pull(virtual):
    typed = "?\n1\n\ntypo\n/undo\nhigh\nHIGH\nwrong\n/forget wrong\n/counts\n?\n"
    lines = run("teach", "level", "sensor.read", "--features", "x,y", typed=typed).stdout.splitlines()
    assert lines[0] == "x=20 y=0.1 is unknown: nothing has been learned yet"
    assert lines[2] == "x=40 y=0.1 taught as 1 (2 in all)"
    assert lines[-2:] == ["Trained on 4 samples: 3 nodes.", "x=90 y=0.1 is high"]
    pulled = json.loads(run("pull", "--json").stdout)
    assert pulled == {"csv": "level.csv", "model": "level.id3", "samples": 4, "counts": {"1": 2, "high": 2}}
    assert Path("level.csv").read_text() == "x,y,label\n30,0.1,1\n40,0.1,1\n60,0.1,high\n70,0.1,high\n"
    assert id3.load("level.id3").predict([30, 0.1]) == 1
    assert "Trained on 5 samples" in run("teach", "level", "sensor.read", typed="1\n").stdout


def test_teach_takes_names_from_a_dict_and_explains_mistakes(virtual):
    assert "a=dark b=1 taught as x" in run("teach", "named", "sensor.named", typed="x\n").stdout
    for words, cause in (
        (["new", "sensor.read"], "--features r,g,b"),
        (["new", "absent.read"], "no absent.py"),
        (["new", "sensor.broken"], "ZeroDivisionError"),
        (["new", "sensor.read", "--features", "x"], "one value for each of x"),
        (["named", "sensor.read", "--features", "x,y"], "taught with the features a, b"),
    ):
        assert cause in run("teach", *words, typed="x\n", code=1).stderr


def test_pull_is_safe_for_spreadsheets_and_for_files_already_here(virtual):
    assert "nothing has been taught" in run("pull", code=1).stderr
    samples = [([-5, "=1+1"], "@cmd"), ([1e39, '-a,"é"'], -1), ([None, "'+b"], "+x")]
    put_on_board("odd", ["-x", "word"], samples, suffix=".id3-new")  # as FAT leaves it in mid-rename
    put_on_board("other", ["x"], [([1], 1)])
    assert "the board has odd, other" in run("pull", code=1).stderr
    run("pull", "odd", "-o", "out")
    with open("out/odd.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'-x", "word", "label"],
            ["-5", "'=1+1", "'@cmd"],
            ["1e99", '\'-a,"é"', "-1"],
            ["?", "''+b", "'+x"],
        ]
    run("pull", "odd", "-o", "out")
    Path("out/odd.csv").write_text("corrected")
    assert "--force" in run("pull", "odd", "-o", "out", code=1).stderr
    assert Path("out/odd.csv").read_text() == "corrected"
    run("pull", "odd", "-o", "out", "--force")
    assert len(id3.read_csv("out/odd.csv")) == 3


@pytest.mark.parametrize("labels", [(1, -2), ("-x", "1")])
def test_a_model_retrained_here_gives_the_board_its_own_labels(virtual, labels):
    samples = [([n % 7, ("+up", "down")[n % 2]], labels[n % 2]) for n in range(20)]
    put_on_board("tilt", ["noise", "=way"], samples)
    hint = run("pull").stderr.partition("To retrain here: id3 ")[2]
    run(*shlex.split(hint), "--ignore", "noise", board=())
    assert id3.load("tilt.id3").labels == list(labels)
    run("train", "tilt.csv", "-o", "tilt.id3", "--ignore", "noise", board=())  # its labels are text
    run("deploy", "tilt.id3")
    program = "import id3\nl = id3.Learner('/tilt')\nprint((l.predict([0, '+up']), l.predict([0, 'down'])))"
    assert on_board(program) == repr(labels)


def test_a_learner_that_only_predicts_loads_no_reader_or_grower(virtual):
    on_board("import id3\nl = id3.Learner('/x', ['n'])\nl.teach([1], 'a')\nl.train()")
    loaded = on_board(
        "import id3, sys\n"
        "assert id3.Learner('/x', reject_unfamiliar=True, min_confidence=0.5).predict([1]) == 'a'\n"
        "print(*sys.modules)"
    ).split()
    assert "id3.tree" in loaded
    assert not {
        "id3.data.table",
        "id3.data.reader",
        "id3.data.text",
        "id3.learn.grow",
        "id3.learn.search",
    } & set(loaded)


def test_the_replay_demo_knows_its_fruit_and_not_the_stranger(virtual):
    output = CliRunner().invoke(demo.main, ["teach_replay"], catch_exceptions=False).stdout
    assert "Trained on 24 samples" in output
    assert "apple    22 right,  0 wrong" in output
    assert "lemon     0 right,  0 wrong, 30 I don't know" in output


class Bench:
    """Stands in for `machine`, and for the person at the buttons."""

    def __init__(self, monkeypatch, platform):
        self.levels, self.readings = {}, {}
        bench = self

        class Pin:
            IN, OUT, PULL_UP = range(3)

            def __init__(self, number, mode=None, pull=None):
                self.number = number
                bench.levels[number] = int(pull == Pin.PULL_UP)

            def value(self, level=None):
                if level is not None:
                    bench.levels[self.number] = int(level)
                return bench.levels[self.number]

        def adc(pin):
            return SimpleNamespace(read_u16=lambda: self.readings.get(pin.number, 0))

        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "machine", SimpleNamespace(Pin=Pin, ADC=adc))
            patch.setattr(sys, "platform", platform)
            patch.setattr(id3.Panel, "run", lambda panel: setattr(self, "panel", panel))
            self.wiring = runpy.run_path(str(shipped.DEMOS / "teach_buttons.py"), run_name="__main__")

    def show(self, *colour, steps=1):
        self.readings = dict(zip(self.wiring["SENSORS"].values(), colour, strict=True))
        return [self.panel.step() for _ in range(steps)][-1], self.levels[self.wiring["LED"]]

    def press(self, name):
        pin = self.wiring["BUTTONS"].get(name, self.wiring["UNDO"])
        for level in (0, 0, 0, 1):
            self.levels[pin] = level
            self.panel.step()


@pytest.mark.parametrize("platform", ["rp2", "esp32"])
def test_the_button_demo_with_stand_in_pins(platform, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    bench = Bench(monkeypatch, platform)
    assert bench.show(500, 100, 100) == (None, 0)
    bench.press("apple")
    bench.show(100, 500, 100)
    bench.press("plum")
    bench.press("undo")
    bench.press("lime")
    assert bench.panel.learner.counts() == {"apple": 1, "lime": 1}  # one sample a press, however long

    bench = Bench(monkeypatch, platform)  # the power went before it had trained
    assert bench.show(505, 95, 100) == ("apple", 1)
    assert bench.show(100, 500, 100) == ("lime", 1)
    assert bench.show(100, 100, 500) == (None, 0)
    bench.press("plum")
    assert bench.show(100, 100, 500, steps=QUIET_STEPS) == ("plum", 1)
    for _ in range(4):
        bench.press("undo")
    assert bench.show(100, 100, 500, steps=QUIET_STEPS) == (None, 0)
