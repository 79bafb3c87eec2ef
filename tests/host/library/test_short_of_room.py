"""Tables larger than the heap, and what happens when flash or the heap does run out."""

import re
from pathlib import Path

import pytest
import training_job

import id3
from id3.base.random import Random
from id3host.board import BoardError, deploy, open_board
from id3host.shipped import datasets


@pytest.fixture(scope="module")
def small_board(request):
    with open_board("virtual", getattr(request, "param", 160) << 10) as board:
        deploy(board)
        board.add_module(Path(training_job.__file__))
        yield board


@pytest.mark.parametrize(
    ("name", "small_board"),
    [("mushroom", 160), ("occupancy", 160), ("digits", 192)],
    indirect=["small_board"],
)
def test_a_table_larger_than_the_heap_gives_the_same_model(small_board, request, name):
    path = datasets().get(name) or request.getfixturevalue("shared") / "datasets" / f"{name}.csv"
    small_board.restart()
    small_board.upload(path.read_bytes(), "large.csv")
    before = small_board.listdir()
    expected = training_job.model_checksum(str(path))
    assert small_board.call("training_job.model_checksum", "large.csv") == expected
    assert small_board.listdir() == before
    assert small_board.call("gc.threshold") == -1


def test_a_wide_table_of_decimals_leaves_its_bins_on_flash(small_board, tmp_path):
    noise, path = Random(0).below, tmp_path / "wide.csv"
    rows = [[f"{noise(9000) + 3000 * (n % 3)}.5" for _ in range(48)] + [f"c{n % 3}"] for n in range(400)]
    path.write_text("\n".join(",".join(row) for row in [[f"x{n}" for n in range(49)], *rows]))
    small_board.restart()
    small_board.upload(path.read_bytes(), "wide.csv")
    on_pc = training_job.bins_of(str(path))
    assert list(small_board.call("training_job.bins_of", "wide.csv")) == ["Arrays", on_pc[1]]


@pytest.mark.parametrize(("algorithm", "rows"), [("id3", 9000), ("forest", 400)])
def test_the_advice_for_a_model_larger_than_the_heap_is_true(small_board, algorithm, rows):
    noise = Random(0).below
    text = "a,b,y\n" + "".join(f"{noise(99)},{noise(99)},c{noise(5)}\n" for _ in range(rows))
    small_board.restart()
    small_board.upload(text.encode(), "noise.csv")
    with pytest.raises(BoardError, match="the model outgrew it") as refusal:
        small_board.call("training_job.model_checksum", "noise.csv", {"algorithm": algorithm})
    name, value = re.search(r"(\w+)=(\d+) would fit", str(refusal.value)).groups()
    small_board.restart()
    assert small_board.call(
        "training_job.model_checksum", "noise.csv", {"algorithm": algorithm, name: int(value)}
    )


def test_rows_that_leave_no_room_to_train_move_to_flash(tmp_path, monkeypatch):
    noise, path = Random(0).below, tmp_path / "tall.csv"
    path.write_text("a,b,y\n" + "".join(f"{a},{noise(9)},c{a % 3}\n" for a in map(noise, [9] * 6000)))
    monkeypatch.setenv("ID3_VIRTUAL_IMAGE", str(tmp_path / "board.img"))
    with open_board("virtual", 600 << 10) as board:
        deploy(board)
        board.add_module(Path(training_job.__file__))
        board.upload(path.read_bytes(), "tall.csv")
        moved, checksum = board.call("training_job.train_when_crowded", "tall.csv")
    assert (moved, checksum) == (True, training_job.model_checksum(str(path)))


def test_a_full_disk_is_named_and_leaves_nothing(small_board):
    small_board.restart()
    message, left = small_board.call("training_job.read_on_a_tiny_disk")
    assert "does not fit in RAM and the disk is full" in message
    assert left == ["rows.csv"]


@pytest.mark.parametrize("edit", [("2,q", "c,q"), ("2,q", "2,r"), ("2,q", "1,p"), ("2,q\n", "")])
def test_a_file_that_changes_between_the_passes_is_refused(tmp_path, monkeypatch, edit):
    monkeypatch.chdir(tmp_path)
    path, text = Path("moving.csv"), "w,y\n" + "1,p\n2,q\n" * 5000

    def change(status):
        if status.stage == "storing" and status.done < 100:
            path.write_text(text[:-4] + text[-4:].replace(*edit))

    path.write_text(text)
    with pytest.raises(id3.DataError, match="changed while it was read"):
        id3.read_csv(path, memory=2048, progress=change)


def test_too_many_rows_are_refused_before_any_is_parsed_but_empty_ones_do_not_count(tmp_path):
    path, steps = tmp_path / "long.csv", []
    path.write_text("x,y\n" + "1,a\n" * 1_000_001)
    with pytest.raises(id3.DataError, match="limit of 1000000 rows"):
        id3.read_csv(path, progress=steps.append)
    assert not steps
    path.write_text("x,y\n" + "1,a\n" * 2 + " , \n" * 1_000_001)
    assert id3.read_csv(path).row_count == 2
