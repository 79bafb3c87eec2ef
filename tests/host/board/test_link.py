"""Calls, files and scripts, on the board that the suite was given."""

import errno
import random
import struct
from pathlib import Path

import pytest

from id3host.board import BoardError, Timeout
from id3host.console.errors import Failure


@pytest.fixture(scope="module", autouse=True)
def jobs(board):
    board.add_module(Path(__file__).with_name("jobs_for_boards.py"))


def plain_data(chance, depth=3):
    kind = chance.randrange(7 if depth else 5)
    size = chance.randrange(4)
    if kind == 5:
        return [plain_data(chance, depth - 1) for _ in range(size)]
    if kind == 6:
        return {f"k{index}é": plain_data(chance, depth - 1) for index in range(size)}
    text = "".join(chance.choices("a'\"\\\n\r\x00\x03\x04\x16\x1e>é€😀", k=size * 9))
    return [
        None,
        size > 1,
        chance.randint(-(9 ** (size * 9)), 9 ** (size * 9)),
        text,
        chance.randbytes(size * 99),
    ][kind]


def test_plain_data_comes_back_unchanged(board):
    chance = random.Random(1)
    for _ in range(40):
        first, second = plain_data(chance), plain_data(chance)
        assert board.call("jobs_for_boards.echo", first, option=second) == [[first], {"option": second}]


def test_a_float_arrives_exactly(board):
    assert board.call("struct.pack", "<f", 878.334) == struct.pack("<f", 878.334)


@pytest.mark.parametrize("value", [{1: 2}, [object()]])
def test_what_would_not_arrive_exactly_is_refused(board, value):
    with pytest.raises(TypeError, match="cannot send"):
        board.call("jobs_for_boards.echo", value)


def test_the_board_can_pull_data(board):
    batches, seen = iter([[1, 2], [3], [4, 5]]), []

    def supply(so_far):
        seen.append(so_far)
        return next(batches, None)

    assert board.call("jobs_for_boards.total", on_event=supply) == 15
    assert seen == [0, 3, 6, 15]


def test_progress_is_passed_on_but_thinned(board):
    reports = []
    board.call("jobs_for_boards.work", 600, on_progress=lambda done, total: reports.append((done, total)))
    assert 1 <= len(reports) <= 4
    assert {total for _, total in reports} == {600}


def test_printed_text_does_not_upset_the_link(board):
    printed = []
    assert board.call("jobs_for_boards.shout", on_output=printed.append) == 1
    assert "".join(printed) == "plain \x04 output\n>>> \n"


def test_a_value_error_keeps_its_words_and_fields(board):
    with pytest.raises(BoardError, match=r"^line 7 is ragged$") as caught:
        board.call("jobs_for_boards.refuse")
    assert (caught.value.kind, caught.value.attributes) == ("ValueError", {"line": 7})


def test_an_os_error_is_put_in_words(board):
    with pytest.raises(BoardError, match="No such file") as caught:
        board.call("os.stat", "absent")
    assert caught.value.errno == errno.ENOENT
    with pytest.raises(BoardError, match=r"^on the board, the disk is full, after 9 bytes$"):
        board.call("jobs_for_boards.fill_up")


def test_a_board_that_ran_out_of_memory_says_so_and_goes_on(board):
    with pytest.raises(BoardError, match="ran out of memory"):
        board.call("jobs_for_boards.hoard")
    assert board.call("jobs_for_boards.work", 0) == "done"


def test_a_timeout_stops_the_work_and_keeps_scratch_files(board):
    board.upload(b"kept", "kept")
    with pytest.raises(Timeout):
        board.call("jobs_for_boards.work", 600_000, timeout=0.2)
    assert board.download("kept") == b"kept"


@pytest.mark.parametrize(
    "data", [b"", bytes(range(256)), random.Random(2).randbytes(5000), b"a,b\r\n" * 4000], ids=len
)
def test_files_arrive_whole(board, data):
    name = 'some folder/it\'s "é".bin'
    board.upload(data, name)
    assert board.download(name) == data
    board.remove("some folder")
    assert "some folder/" not in board.listdir()


def test_a_missing_file_is_named(board):
    with pytest.raises(Failure, match=r"no file /absent\.id3"):
        board.download("/absent.id3")


def test_a_script_runs_as_main_and_may_exit(board, tmp_path):
    script, printed = tmp_path / "hello.py", []
    script.write_text("import sys\nprint(__name__, 2, sep='-')\nsys.exit()\nprint('not reached')\n")
    board.run(script, printed.append)
    assert "".join(printed) == "__main__-2\n"
