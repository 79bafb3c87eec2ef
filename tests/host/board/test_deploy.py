"""Deployment, checked with stock mpremote on a virtual board."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import id3
from id3host import shipped
from id3host.board import deploy, open_board
from id3host.board.build import Target, build
from id3host.board.library import Library
from id3host.board.virtual import VirtualBoard
from id3host.cli import main
from id3host.console.errors import Failure

ROOT = Path(__file__).parents[3]
MODULES = sorted(path.relative_to(shipped.LIBRARY).as_posix() for path in shipped.LIBRARY.rglob("*.py"))
COMPILED = sorted([*Library(Target("x64")).names, "installed.txt"])
FIRST_RELEASE = "9f91225"
KERNEL = "import micropython\n@micropython.viper\ndef double(x: int) -> int:\n    return 2 * x\n"
TRAIN = (
    "import id3; print(id3.train(id3.read_csv('play_tennis.csv'), algorithm='id3').node_count, id3.__file__)"
)


@pytest.fixture
def port(tmp_path):
    with VirtualBoard(image=tmp_path / "board.img") as virtual:
        yield virtual.port


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A copy of the library, which a test may change."""
    folder = shutil.copytree(shipped.LIBRARY, tmp_path / "id3", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "kernel.py").write_text(KERNEL)
    monkeypatch.setattr(shipped, "LIBRARY", folder)
    return folder


@pytest.fixture
def first_release(tmp_path):
    archive = subprocess.run(["git", "-C", ROOT, "archive", FIRST_RELEASE], capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    subprocess.run(["tar", "x", "-C", tmp_path], input=archive.stdout, check=True)
    return tmp_path


def mpremote(port, *words):
    command = [sys.executable, "-m", "mpremote", "connect", port, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def trained_by(port):
    """Where the library is that learns Mitchell's tree on the board."""
    mpremote(port, "cp", shipped.DATASETS / "play_tennis.csv", ":")
    nodes, file = mpremote(port, "exec", TRAIN).split()
    assert nodes == "8"
    return file


def id3_deploy(*words):
    return CliRunner().invoke(main, ["deploy", *map(str, words)])


def test_package_json_lists_every_library_file():
    package = json.loads((ROOT / "package.json").read_text())
    assert sorted(package["urls"]) == [[f"id3/{name}", f"device/id3/{name}"] for name in MODULES]
    assert package["version"] == id3.__version__


@pytest.mark.parametrize("kind", ["best", "bytecode", "source"])
def test_each_build_trains_and_is_sent_once(port, kind):
    first, second = (json.loads(id3_deploy("--board", port, "--build", kind, "--json").stdout) for _ in "12")
    assert first["sent"] and (second["sent"], second["removed"]) == ([], [])
    assert trained_by(port) == "/lib/id3/__init__." + ("py" if kind == "source" else "mpy")


def test_a_copy_from_mip_trains_and_is_replaced(port):
    mpremote(port, "mip", "install", ROOT / "package.json")
    assert trained_by(port) == "/lib/id3/__init__.py"
    with open_board(port) as board:
        deploy(board)
        assert board.listdir("/lib/id3") == COMPILED


@pytest.mark.parametrize("way", ["deploy", "mip"])
def test_an_update_leaves_nothing_of_the_first_release(port, first_release, way):
    if way == "mip":
        mpremote(port, "mip", "install", first_release / "package.json")
    else:
        old = {**os.environ, "PYTHONPATH": f"{first_release}/host{os.pathsep}{first_release}/device"}
        subprocess.run([sys.executable, "-m", "id3host", "deploy", "--board", port], env=old, check=True)
    with open_board(port) as board:
        assert any(name.startswith("_search.") for name in board.listdir("/lib/id3"))
        board.upload(b"# mine", "/lib/id3/_mine.py")
        deploy(board)
        assert board.listdir("/lib/id3") == sorted([*COMPILED, "_mine.py"])
    assert trained_by(port) == "/lib/id3/__init__.mpy"


def test_a_copied_folder_trains_and_is_replaced(port, library):
    (library / "data/__pycache__").mkdir()
    (library / "data/__pycache__/table.cpython-312.pyc").touch()
    mpremote(port, "cp", "-r", library, ":")
    assert trained_by(port) == "id3/__init__.py"
    with open_board(port) as board:
        deploy(board)
    assert trained_by(port) == "/lib/id3/__init__.mpy"


@pytest.mark.parametrize("folder", ["/id3", "/lib/id3"])
def test_the_users_files_stay_even_inside_an_old_copy(port, library, folder):
    mine = ["/main.py", "/lib/sensor.py", f"{folder}/notes.txt", f"{folder}/mine.py"]
    with open_board(port) as board:
        for path in library.rglob("*.py"):
            board.upload(path.read_bytes(), f"{folder}/{path.relative_to(library).as_posix()}")
        for path in mine:
            board.upload(b"# mine", path)
        assert deploy(board).folder == folder
        assert [board.download(path) for path in mine] == [b"# mine"] * 4
        assert board.listdir(folder) == sorted([*COMPILED, "kernel.mpy", "mine.py", "notes.txt"])
        assert board.call("id3.kernel.double", 21) == 42
        assert deploy(board).sent == []


@pytest.mark.parametrize("path", ["/id3.py", "/id3/rows.csv", "/lib/id3/__init__.py"])
def test_something_else_named_id3_is_reported_and_left_alone(port, library, path):
    with open_board(port) as board:
        board.upload(b"# an MP3 tag reader", path)
        with pytest.raises(Failure, match="is not this library"):
            deploy(board)
        assert board.download(path) == b"# an MP3 tag reader"


def test_only_what_differs_is_sent_and_what_is_obsolete_goes(port, library):
    (library / "old.py").write_text("x = 1")
    (library / "other.py").write_text("x = 1")
    with open_board(port) as board:
        deploy(board)
        (library / "old.py").unlink()
        (library / "other.py").write_text("x = 2")
        board.upload(b"damaged", "/lib/id3/kernel.mpy")
        done = deploy(board)
    assert (done.sent, done.removed) == (["/lib/id3/kernel.mpy", "/lib/id3/other.mpy"], ["/lib/id3/old.mpy"])


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("import csv", "does not work: .*csv"),
        ("Tree.predict = lambda *_: 'Adelie'", "wrong answers"),
        ("Tree.to_bytes = lambda _: b'ID3'", "wrong answers"),
    ],
)
def test_a_library_that_does_not_give_the_known_answers_fails_every_time(port, library, fault, words):
    with (library / "__init__.py").open("a") as file:
        file.write(fault)
    with open_board(port) as board:
        for _ in range(2):
            with pytest.raises(Failure, match=words):
                deploy(board)


def test_a_model_replaces_the_one_on_the_board(port, tmp_path):
    model, rows = tmp_path / "model.id3", tmp_path / "rows.csv"
    with open_board(port) as board:
        for label in ("old", "new"):  # the files are of one size, and like all models have one CRC-32
            rows.write_text(f"x,y\n1,{label}\n")
            id3.train(id3.read_csv(str(rows))).save(str(model))
            assert "/model.id3" in deploy(board, [model]).sent
            assert board.download("/model.id3") == model.read_bytes()
        assert deploy(board, [model]).sent == []


def test_a_flash_too_small_is_refused_before_anything_is_sent(tmp_path):
    with VirtualBoard(image=tmp_path / "small.img", flash=112 << 10) as virtual:
        refused = id3_deploy("--board", virtual.port)
    assert refused.exit_code == 1 and "KB free" in refused.stderr and "--to python" in refused.stderr


def test_a_model_is_deployed_and_a_damaged_one_is_refused(port, tmp_path):
    model = tmp_path / "tennis.id3"
    id3.train(id3.read_csv(str(shipped.DATASETS / "play_tennis.csv")), algorithm="id3").save(str(model))
    assert "id3.load('/tennis.id3')" in id3_deploy(model, "--board", port).stdout
    model.write_bytes(model.read_bytes()[:-1])
    refused = id3_deploy(model, "--board", port)
    assert (refused.exit_code, refused.stderr.count("\n")) == (1, 1)
    predict = "import id3; print(id3.load('tennis.id3').predict(['Sunny', 'Hot', 'High', 'Weak']))"
    assert mpremote(port, "exec", predict) == "No\n"


@pytest.mark.parametrize(
    ("mpy", "name"),
    [
        (4870, "armv6m"),  # Pico
        (7942, "armv7emsp"),  # Pico 2
        (11014, "xtensawin"),  # ESP32
        (12038 | 1 << 16, "rv32imc"),  # ESP32-C3, with a flag for an instruction set extension
        (774, "bytecode"),  # no native code
        (4614, "source"),  # native code of revision 6.2
        (4871, "source"),  # a future version
        (0, "source"),  # no .mpy files at all
    ],
)
def test_the_build_follows_the_firmware(mpy, name):
    assert str(Target.of(mpy)) == name


@pytest.mark.parametrize(
    ("architecture", "number"), [("armv6m", 4), ("xtensawin", 10), ("rv32imc", 11), (None, 0)]
)
def test_all_device_code_compiles(architecture, number):
    headers = [build(path, Target(architecture))[1][:3] for path in (ROOT / "device").rglob("*.py")]
    assert {header[:2] for header in headers} == {b"M\x06"}
    assert {header[2] >> 2 & 15 for header in headers} == {0, number}


def test_source_for_firmware_with_no_emitter_has_no_decorator(library):
    assert b"viper" not in build(library / "kernel.py", Target(None, compiled=False))[1]


def test_a_large_module_compiles(tmp_path):
    path = tmp_path / "large.py"
    path.write_text("".join(f"def f{n % 9}(x):\n    return x[{n}] < {n}\n" for n in range(6000)))
    assert build(path, Target("armv6m"))[1].startswith(b"M\x06")


def test_the_wheel_has_every_folder():
    listed = re.findall(r'^    "(id3[\w.]*)",$', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    for top in (ROOT / "device/id3", ROOT / "host/id3host"):
        assert {".".join(path.parent.relative_to(top.parent).parts) for path in top.rglob("*.py")} <= set(
            listed
        )
