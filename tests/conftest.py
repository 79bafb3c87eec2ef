"""Options and fixtures for every test."""

import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from ports import Port

from id3host.board import deploy, open_board
from id3host.board.build import BUILDS

ROOT = Path(__file__).parents[1]
GENEROUS_HEAP = 8 << 20

# Plain Python checks every index of a kernel. ID3_NUMBA=1 runs the suite on compiled ones.
os.environ.setdefault("ID3_NUMBA", "0")


def pytest_addoption(parser):
    parser.addoption("--board", default="virtual", help="where the device suite runs, besides CPython")
    parser.addoption(
        "--build", default="best", choices=BUILDS, help="how the library is built for that board"
    )


@pytest.fixture(scope="session", autouse=True)
def private_virtual_board(tmp_path_factory):
    """Keeps the tests' `--board virtual` away from the user's own virtual board."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path_factory.mktemp("virtual") / "board.img"))
        yield


@pytest.fixture(scope="session")
def board(request, tmp_path_factory):
    """The board given with --board, with the library deployed."""
    spec = request.config.getoption("board")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:  # an image of its own, as it stays open between tests
            patch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path_factory.mktemp("virtual") / "board.img"))
            opened = stack.enter_context(open_board(spec, GENEROUS_HEAP if spec == "virtual" else None))
        opened.target = opened.target.limited_to(request.config.getoption("build"))
        deploy(opened)
        yield opened


@pytest.fixture(scope="session")
def ports(tmp_path_factory):
    """Gives a 32-bit MicroPython by name, or skips the test."""
    return cache(lambda name: Port(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder
