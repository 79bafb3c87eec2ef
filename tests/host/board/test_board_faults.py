"""Boards as they behave: each fault ends in recovery or in one sentence that says what to do."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import serial
from click.testing import CliRunner
from relay import Relay, Uart, intact, lost, noisy

from id3host.board import BoardError, LinkError, deploy, open_board
from id3host.board.virtual import VirtualBoard
from id3host.cli import main
from id3host.console.errors import Failure

JOBS = Path(__file__).with_name("jobs_for_boards.py")
TICKING = b"import time\nwhile True:\n    print('tick')\n    time.sleep(0.02)\n"
FLOODING = b"while True:\n    print('tick')\n"
STUBBORN = b"""
for _ in range(3):
    try:
        while True:
            pass
    except KeyboardInterrupt:
        pass
"""
NO_CRC = b"import sys, os\nsys.modules['binascii'] = os"  # as on an ESP8266
NO_DEFLATE = b"""
import builtins
builtins.__import__ = lambda name, *_, real=__import__: real(name.replace("deflate", "absent"))
"""


@pytest.fixture
def virtual(tmp_path):
    with VirtualBoard(image=tmp_path / "board.img") as board:
        yield board


@pytest.fixture
def relay(virtual):
    with Relay(virtual.port) as cable:
        yield cable


def put(port, path, data):
    with open_board(port) as board:
        board.upload(data, path)


def top_folder(port):
    """The board's files as stock mpremote sees them, since opening a board would itself tidy up."""
    command = [
        sys.executable,
        "-m",
        "mpremote",
        "connect",
        port,
        "exec",
        "import os; print(*os.listdir('/'))",
    ]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout.split()


@pytest.mark.parametrize(
    "program", [TICKING, FLOODING, STUBBORN + TICKING], ids=["ticks", "floods", "resists"]
)
def test_main_is_stopped_for_a_run_and_then_runs_again(relay, program):
    put(relay.port, "/main.py", program)
    with open_board(relay.port) as board:
        assert board.call("builtins.sum", [1, 2]) == 3
        assert not relay.hears(b"tick", 0.1)
    assert relay.heard.rpartition(b"soft reboot")[2].count(b"raw REPL") == 0
    assert program.startswith(STUBBORN) or relay.hears(b"tick")


def test_no_scratch_file_is_left(virtual):
    with pytest.raises(BoardError), open_board(virtual.port) as board:
        board.upload(b"rows", "deep/data.csv")
        board.upload(b"mine", "/kept.txt")
        board.call("os.stat", "absent")
    assert top_folder(virtual.port) == ["kept.txt"]


def test_boot_noise_is_ignored(relay):
    noise = random.Random(0).randbytes(300) + b"\x04>OK\x04\x04>\x1eAAAA\nrst:0x1 (POWERON_RESET)\n"
    put(relay.port, "/boot.py", b"import sys\nsys.stdout.write(%r)" % noise)
    with open_board(relay.port) as board:
        assert board.call("builtins.sum", [1, 2]) == 3


def test_a_boot_script_that_never_ends_is_interrupted(relay):
    with open_board(relay.port, patience=1) as board:
        board.upload(FLOODING, "/boot.py")
        board.restart()
        assert board.call("builtins.sum", [1, 2]) == 3


def test_a_boot_script_that_moves_to_another_file_system(virtual, tmp_path):
    card = f"import os, vfs\nvfs.mount(vfs.VfsPosix({str(tmp_path)!r}), '/sd')\nos.chdir('/sd')"
    put(virtual.port, "/boot.py", card.encode())
    with open_board(virtual.port) as board:
        assert deploy(board).folder == "/lib/id3"


def test_a_busy_port(virtual):
    with serial.Serial(virtual.port, exclusive=True), pytest.raises(Failure, match=r"in use; close .*Thonny"):
        put(virtual.port, "x", b"")


def test_a_forbidden_port(virtual, monkeypatch):
    def refuse(path, *_):  # file permissions would not stop a test run as root
        raise PermissionError(errno.EACCES, "Permission denied", path)

    with monkeypatch.context() as patch, pytest.raises(Failure, match=r"may not open .*dialout"):
        patch.setattr(os, "open", refuse)
        put(virtual.port, "x", b"")


@pytest.mark.parametrize(("name", "words"), [("absent", "there is no port"), ("file", "cannot open")])
def test_what_is_not_a_port(tmp_path, name, words):
    (tmp_path / "file").touch()
    with pytest.raises(Failure, match=words):
        put(str(tmp_path / name), "x", b"")


@pytest.mark.parametrize(
    "speech", [lost, lambda _: b"$GPGGA,123519,4807.038,N\r\n"], ids=["silent", "chatty"]
)
def test_a_device_that_is_not_micropython(relay, speech):
    put(relay.port, "/main.py", STUBBORN * 5 + FLOODING)
    relay.to_board, relay.to_host = lost, speech
    with (
        pytest.raises(LinkError, match="does not answer as MicroPython"),
        open_board(relay.port, patience=0.5),
    ):
        pass


@pytest.mark.parametrize(
    ("boot", "lacking"),
    [(NO_DEFLATE, "absent"), (NO_DEFLATE.replace(b"deflate", b"hashlib"), "absent"), (NO_CRC, "crc32")],
)
def test_firmware_that_lacks_what_is_needed(virtual, boot, lacking):
    put(virtual.port, "/boot.py", boot)
    with pytest.raises(Failure, match=rf"firmware has no {lacking}, .* install MicroPython 1\.23"):
        put(virtual.port, "x", b"")


def test_silent_work_may_outlast_the_limit_on_silence(virtual):
    with open_board(virtual.port, patience=1.5) as board:
        board.add_module(JOBS)
        assert board.call("jobs_for_boards.work", 2500) == "done"


def fails_in_mid_run(port, fault, words):
    with open_board(port, patience=1.5) as board:
        board.add_module(JOBS)
        faults = [fault]
        with pytest.raises(LinkError, match=words):
            board.call("jobs_for_boards.work", 600_000, on_progress=lambda *_: faults and faults.pop()())


def test_unplugging_in_mid_run(virtual, relay):
    fails_in_mid_run(relay.port, relay.unplug, "lost the connection")
    put(virtual.port, "x", b"")
    assert top_folder(virtual.port) == []


def test_a_board_that_dies_in_mid_run(relay):
    fails_in_mid_run(relay.port, lambda: setattr(relay, "to_host", lost), "no sign of life")


def test_a_reset_in_mid_run(virtual, relay):
    put(relay.port, "/main.py", TICKING)
    fails_in_mid_run(relay.port, virtual.reset, "was reset")
    assert relay.hears(b"tick")
    relay.unplug()
    assert top_folder(virtual.port) == ["main.py"]


def test_a_reset_that_shows_only_as_main_running_again(virtual, relay):
    def lose_the_announcement(data):
        relay.to_host = intact if b"soft reboot" in data else lose_the_announcement
        return b""

    def reset_quietly():
        relay.to_host = lose_the_announcement
        virtual.reset()

    put(relay.port, "/main.py", TICKING)
    fails_in_mid_run(relay.port, reset_quietly, "no sign of life")


@pytest.mark.parametrize("drop", [True, False], ids=["dropped", "corrupted"])
@pytest.mark.parametrize("direction", ["to_board", "to_host"])
def test_damaged_bytes_are_sent_again(relay, direction, drop):
    data, fault = random.Random(3).randbytes(12_000), noisy(4, 2000, drop)
    with open_board(relay.port) as board:
        setattr(relay, direction, fault)
        board.upload(data, "data")
        assert board.download("data") == data
        setattr(relay, direction, intact)
    assert fault.hits >= 3


def test_damaged_progress_reports_do_not_pile_up_repeats(relay):
    def damage_the_rest(*_):
        relay.to_host = lambda data: data.replace(b"\x1e", b"\x1eA") if len(data) > 24 else data
        sent.append(relay.sent_bytes)

    sent = []
    with open_board(relay.port) as board:
        board.add_module(JOBS)
        assert board.call("jobs_for_boards.work", 1200, on_progress=damage_the_rest) == "done"
        assert relay.sent_bytes - sent[0] < 20
        relay.to_host = intact


def test_damage_to_the_agent_itself_is_noticed(relay):
    def once(data):
        if relay.sent_bytes > 1000:
            relay.to_board = intact
            return data.swapcase()
        return data

    relay.to_board = once
    with open_board(relay.port) as board:
        assert board.call("builtins.sum", [1, 2]) == 3
    assert b"damaged on the link" in relay.heard


@pytest.mark.parametrize("seed", [1, 3])
def test_noise_from_the_first_byte_never_changes_an_accuracy(relay, seed):
    def evaluate(*words):
        return CliRunner().invoke(main, ["eval", "iris", "--json", *words], catch_exceptions=False)

    with open_board(relay.port) as board:
        deploy(board)
    relay.to_board, relay.to_host = noisy(seed, 3000, drop=seed % 2), noisy(-seed, 3000, drop=seed % 3)
    result = evaluate("--board", relay.port)
    assert relay.to_board.hits + relay.to_host.hits
    if result.exit_code:
        assert result.stderr.splitlines()[-1].startswith("id3: the ") and not result.stdout
    else:
        assert json.loads(result.stdout)["accuracy"] == json.loads(evaluate().stdout)["accuracy"]


def test_a_hopeless_link(relay):
    with open_board(relay.port) as board:
        relay.to_board = lambda data: data.swapcase()
        with pytest.raises(LinkError, match="another cable"):
            board.upload(b"data", "data")


def test_a_slow_link_with_a_small_buffer_is_never_overrun(virtual):
    uart, data = Uart(), random.Random(5).randbytes(4000)
    with Relay(virtual.port, uart.to_board, uart.to_host) as cable, open_board(cable.port) as board:
        board.upload(data, "data")
        assert board.download("data") == data
    assert uart.dropped == 0


def test_full_flash_loses_nothing_and_can_still_be_read(tmp_path):
    with VirtualBoard(image=tmp_path / "small.img", flash=16 * 4096) as virtual:
        with open_board(virtual.port) as board:
            board.upload(b"precious", "/log.csv")
            with pytest.raises(BoardError, match="flash is full"):
                board.upload(bytes(100_000), "/log.csv")
            board.call("os.chdir", "/")
            board.remove("")
            with pytest.raises(BoardError, match="flash is full"):
                for number in range(16):
                    board.call("os.mkdir", f"/folder{number}")
        with open_board(virtual.port) as board:
            assert board.download("/log.csv") == b"precious"
            with pytest.raises(Failure, match="0 KB free"):
                deploy(board)


@pytest.mark.parametrize("share", [0.3, 0.9])
def test_an_interrupted_deploy_leaves_a_working_library_and_the_next_completes(virtual, share):
    def deploy_as(build, board):
        board.target = board.info.target.limited_to(build)
        return deploy(board)

    with open_board(virtual.port) as board:
        size = deploy_as("bytecode", board).sent_bytes
        deploy_as("source", board)
    with Relay(virtual.port) as cable, pytest.raises(LinkError), open_board(cable.port) as board:
        board.target = board.target.limited_to("bytecode")
        deploy(board, progress=lambda done, _: done >= share * size and cable.unplug())
    with open_board(virtual.port) as board:
        assert board.call("verify.location") == "/lib/id3/__init__.py"
        assert deploy_as("bytecode", board).sent_bytes == size
        assert board.call("verify.location") == "/lib/id3/__init__.mpy"
    assert top_folder(virtual.port) == ["lib"]


def test_ctrl_c_on_the_host(virtual, relay, tmp_path):
    put(relay.port, "/main.py", TICKING)
    script = tmp_path / "endless.py"
    script.write_text("import time\nopen('half', 'w').close()\nprint('working')\ntime.sleep(600)\n")
    command = [sys.executable, "-m", "id3host.demo", script, "--board", relay.port]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as host:
        assert host.stdout.readline() == "working\n"
        time.sleep(0.1)
        host.send_signal(signal.SIGINT)
        errors = host.communicate(timeout=60)[1]
    assert (host.returncode, errors.splitlines()[-1]) == (130, "id3: interrupted")
    assert "Traceback" not in errors
    assert relay.hears(b"tick")
    relay.unplug()
    assert top_folder(virtual.port) == ["lib", "main.py"]
