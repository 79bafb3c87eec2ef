"""Runs each test in this folder in CPython, on the board and on each 32-bit port, from a scratch folder."""

import linecache
import re
from pathlib import Path

import pytest
from ports import NAMES

from id3host import shipped
from id3host.board import BoardError

HERE = Path(__file__).parent
SMALL_DATASETS = {"play_tennis", "go_out", "iris", "penguins"}
SECONDS_PER_TEST = 600  # an emulator can be a hundred times slower than the board it stands for


class Suite:
    """Brings test modules and what they need to the board, each once."""

    def __init__(self, board):
        self.board, self.current, self.uploaded = board, None, set()
        for helper in HERE.glob("*.py"):
            if not helper.name.startswith(("test_", "conftest")):
                board.add_module(helper)

    def run(self, path, name):
        if path != self.current:
            self.prepare(path)
        before = self.board.listdir()
        try:
            self.board.call(
                f"{path.stem}.{name}", on_output=lambda text: print(text, end=""), timeout=SECONDS_PER_TEST
            )
        except BoardError as error:
            if error.kind == "Skipped":
                pytest.skip(error.text)
            raise pytest.fail.Exception(with_source(error.traceback, path), pytrace=False) from None
        finally:
            self.board.call("os.chdir", self.board.scratch)
            for left in set(self.board.listdir()) - set(before):
                self.board.remove(left.rstrip("/"))

    def prepare(self, path):
        for dataset in set(datasets_for(path)) - self.uploaded:
            self.board.upload(dataset.read_bytes(), dataset.name)
            self.uploaded.add(dataset)
        self.board.add_module(path)
        self.board.restart()  # each module starts with an empty heap
        self.current = path


class OnPort:
    """Runs each test in an interpreter of its own."""

    def __init__(self, port):
        self.port = port

    def run(self, path, name):
        for dataset in datasets_for(path):
            Path(dataset.name).symlink_to(dataset)
        print(self.port.run(f"import {path.stem}; {path.stem}.{name}()", ".", first=["", path.parent, HERE]))


def datasets_for(path):
    text = path.read_text(encoding="utf-8")
    return [
        file for name, file in shipped.datasets().items() if name in SMALL_DATASETS or f'"{name}"' in text
    ]


def with_source(traceback, path):
    """MicroPython's tracebacks give line numbers only."""

    def quote(place):
        source = path if place[1] == path.name else HERE / place[1]
        return f"{place[0]}\n    {linecache.getline(str(source), int(place[2])).strip()}".rstrip()

    return re.sub(r'File "(.+)", line (\d+).*', quote, traceback)


@pytest.fixture(scope="session")
def suite(board):
    return Suite(board)


@pytest.fixture(autouse=True, params=["cpython", "board", *NAMES])
def runtime(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param in NAMES:
        return OnPort(request.getfixturevalue("ports")(request.param))
    return request.getfixturevalue("suite") if request.param == "board" else None


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if on_board := pyfuncitem.funcargs["runtime"]:
        on_board.run(pyfuncitem.path, pyfuncitem.originalname)
        return True
    return None
