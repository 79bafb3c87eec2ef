"""Power cuts and full disks, under the real littlefs and FAT of MicroPython. See power_cuts.py."""

from pathlib import Path

import pytest

from id3host.board import BoardError, deploy, open_board


@pytest.fixture(scope="module")
def call():
    """Always the virtual board: the disks and their history need megabytes of RAM."""
    with open_board("virtual", 8 << 20) as board:
        deploy(board)
        board.add_module(Path(__file__).with_name("power_cuts.py"))

        def call(name, *args):
            try:
                return board.call(f"power_cuts.{name}", *args)
            except BoardError as error:
                raise pytest.fail.Exception(error.traceback, pytrace=False) from None

        yield call


@pytest.mark.parametrize(("block_size", "blocks"), [(4096, 16), (512, 48)])
def test_littlefs_survives_a_cut_at_every_write_torn_or_whole(call, block_size, blocks):
    cuts, pending_only = call("cut_everywhere", "VfsLfs2", block_size, blocks, True)
    print(cuts, "cuts")
    assert cuts > 500
    assert pending_only == 0  # its rename is atomic


def test_fat_survives_a_cut_after_every_sector(call):
    cuts, pending_only = call("cut_everywhere", "VfsFat", 512, 128, False)
    print(cuts, "cuts")
    assert cuts > 100
    assert pending_only >= 5  # between the delete and the rename of each save and rewrite


def test_fat_survives_a_second_cut_while_recovering_from_the_first(call):
    answers = call("cut_twice")
    assert set(answers) == {"old", "new"}
    assert answers == sorted(answers, reverse=True)


@pytest.mark.parametrize(("system", "blocks"), [("VfsLfs2", 48), ("VfsFat", 128)])
def test_a_full_disk_is_named_and_loses_nothing(call, system, blocks):
    assert call("fill_up", system, 512, blocks) == [
        "cannot add to /cut/colours.samples: the disk is full",
        "cannot save the model /cut/colours.id3: the disk is full",
        "cannot write /cut/colours.samples: the disk is full",
    ]


def test_a_sample_erases_about_one_block(call):
    percent = call("erases_per_sample", 300)
    print(percent, "erases per 100 samples")
    assert 90 <= percent <= 130
