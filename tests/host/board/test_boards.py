"""Finding boards, and the virtual board."""

import json
import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner
from serial.tools.list_ports_common import ListPortInfo

from id3host.board import interpreter, open_board, ports
from id3host.board.build import build
from id3host.board.virtual import VirtualBoard
from id3host.cli import main
from id3host.console.errors import Failure


@pytest.fixture(autouse=True)
def image(tmp_path, monkeypatch):
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path / "board.img"))
    return tmp_path / "board.img"


@pytest.fixture
def plug_in(monkeypatch):
    """Sets what the operating system lists; COM1 is always there, and is not on USB."""
    listed = [ListPortInfo("COM1")]
    monkeypatch.setattr(ports, "comports", lambda: listed)

    def add(device, serial_number):
        port = ListPortInfo(device)
        port.vid, port.serial_number, port.product = 0x2E8A, serial_number, "Board"
        listed.append(port)

    return add


def test_boards_are_named_by_serial_number_where_it_is_unique(plug_in):
    for device, number in [("COM3", "e66"), ("COM4", "0001"), ("COM5", "0001"), ("COM6", None)]:
        plug_in(device, number)
    listed = json.loads(CliRunner().invoke(main, ["boards", "--json"]).stdout)["boards"]
    assert [board["board"] for board in listed] == ["id:e66", "COM4", "COM5", "COM6", "virtual"]


@pytest.mark.parametrize("spec", ["auto", "id:e66", "COM3", "port:COM3", "c3"])
def test_ports_are_named_as_for_mpremote(plug_in, spec):
    plug_in("COM3", "e66")
    assert ports.resolve(spec) == "COM3"


def test_deploy_says_what_to_type_with_no_board_or_several(plug_in):
    none = CliRunner().invoke(main, ["deploy"])
    plug_in("COM3", "e66")
    plug_in("COM4", None)
    several = CliRunner().invoke(main, ["deploy"])
    assert (none.exit_code, several.exit_code) == (1, 1)
    assert "found no board" in none.stderr and "BOARD=virtual" in none.stderr
    assert "id:e66 (Board), COM4 (Board)" in several.stderr and "BOARD=id:e66" in several.stderr


def test_files_last_between_commands_and_only_in_the_image(tmp_path):
    outside = tmp_path / "outside"
    with open_board("virtual") as board:
        board.upload(b"kept", str(outside))
    with open_board("virtual") as board:
        assert board.download(str(outside)) == b"kept"
        assert "etc/" not in board.listdir("/")
    assert not outside.exists()


def test_the_heap_is_capped():
    with open_board("virtual", heap=160 << 10) as board:
        assert 150 << 10 < board.info.heap <= 160 << 10


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("virtual --heap 1k", "at least 48k"),
        ("COM3 --heap 160k", "only the virtual"),
        ("virtual --heap big", "size"),
    ],
)
def test_a_bad_heap_is_refused(words, complaint):
    result = CliRunner().invoke(main, ["deploy", "--board", *words.split()])
    assert result.exit_code and complaint in result.stderr


@pytest.mark.parametrize("heap", ["48k", "64k"])
def test_a_small_heap_can_deploy(heap, tmp_path, monkeypatch):
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path / "blank.img"))
    result = CliRunner().invoke(main, ["deploy", "--board", "virtual", "--heap", heap])
    assert result.exit_code == 0, result.output


def test_one_command_at_a_time_uses_an_image():
    with VirtualBoard(), pytest.raises(Failure, match="another command"), VirtualBoard():
        pass


def test_a_damaged_image_is_reported_and_not_overwritten(image):
    image.write_bytes(b"not littlefs" * 4096)
    with pytest.raises(Failure, match="did not start"), VirtualBoard():
        pass
    assert image.read_bytes() == b"not littlefs" * 4096


def test_mpremote_drives_the_served_board(tmp_path):
    (tmp_path / "mounted.py").write_text("print('from the host')")
    serve = [sys.executable, "-m", "id3host", "boards", "--serve"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            mpremote = [sys.executable, "-m", "mpremote", "connect", server.stdout.readline().strip()]
            words = ["soft-reset", "mount", tmp_path, "exec", "import mounted"]
            assert "from the host" in subprocess.check_output([*mpremote, *words], text=True, timeout=60)
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


@pytest.mark.parametrize(("version", "used"), [("1.19.1", False), ("1.29.0", True), ("1.30.0-preview", True)])
def test_micropython_on_path_is_used_if_recent(tmp_path, monkeypatch, version, used):
    program = tmp_path / "micropython"
    program.write_text(f"#!/bin/sh\necho 'MicroPython v{version} on 2026-01-01; linux [GCC 15] version'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(interpreter, "_install", lambda prefix: None)
    assert (interpreter.find_micropython() == program) == used


def test_a_module_is_tried_on_the_board_to_see_that_it_fits(tmp_path):
    def module(size):
        (tmp_path / "model.py").write_text(f"inputs = bytearray({size})")
        return build(tmp_path / "model.py", board.target)[1]

    with open_board("virtual", heap=160 << 10) as board:
        fits = [board.can_import(module(size)) for size in (60_000, 155_000, 60_000)]
    assert fits == [True, False, True]
