"""The report's memory figure, against a board's own count."""

from pathlib import Path

import pytest

import id3
from id3host import shipped
from id3host.report.footprint import footprint


@pytest.mark.parametrize("algorithm", ["auto", "forest", "boost"])
def test_the_figure_is_near_what_a_board_keeps(board, algorithm):
    content = id3.train(id3.read_csv(shipped.datasets()["penguins"]), algorithm).to_bytes()
    board.upload(content, "kept.id3")
    board.add_module(Path(__file__).with_name("heap_of_model.py"))
    board.restart()
    kept = board.call("heap_of_model.measure", "kept.id3", ["Dream", 49, 19, 198, 3950, "male", 2008])
    board.remove("kept.id3")
    wide = board.call("struct.calcsize", "P") == 8  # objects then take up to twice the room
    assert 0.75 < kept / footprint(id3.from_bytes(content), content) < (2 if wide else 1.25)
