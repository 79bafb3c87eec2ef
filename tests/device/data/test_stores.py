"""Tables in RAM and on flash, progress, and asyncio."""

import asyncio
import os
from array import array

from support import ON_BOARD, dataset, needs_heap, raises, write

import id3
from id3.base.keys import float_of
from id3.base.random import Random
from id3.data.scratch import Arrays


def generated(count):
    random = Random(5)
    for row in range(count):
        drift, word = row + random.below(40), "w%d" % random.below(5)
        gappy = random.below(9) or None
        yield [drift, word, gappy, (drift > count // 2) + (word < "w2") if random.below(12) else 0]


NAMES = ["drift", "word", "gappy", "y"]


def test_blocks_on_flash_give_the_same_bytes_as_ram_and_leave_nothing_behind():
    needs_heap(150_000)
    before = set(os.listdir())
    in_ram = id3.Table(NAMES, generated(400))
    assert not in_ram.store.on_flash
    for memory in (2048, 4096):
        with id3.Table(NAMES, generated(400), memory=memory) as table:
            assert table.store.file.size == 1600
            for table.memory in (memory, 12800):  # the second cuts the 400 rows into two blocks
                for algorithm, options in (("id3", {}), ("auto", {}), ("forest", {"trees": 2})):
                    tree = id3.train(table, algorithm, **options)
                    assert tree.to_bytes() == id3.train(in_ram, algorithm, **options).to_bytes()
            assert table.store.block_rows == 200
            assert id3.gains(table, tree, 1) == id3.gains(in_ram, tree, 1)
    assert set(os.listdir()) == before


def test_bins_on_flash_give_the_same_bytes_and_leave_nothing_behind():
    before = set(os.listdir())
    with id3.Table(NAMES, generated(400)) as table:
        models = [id3.train(table, algorithm).to_bytes() for algorithm in ("id3", "auto")]
        table.lows, table.highs = Arrays(table.lows), Arrays(table.highs)
        assert [id3.train(table, algorithm).to_bytes() for algorithm in ("id3", "auto")] == models
    assert set(os.listdir()) == before


def test_an_interrupted_read_leaves_no_scratch_file_and_one_left_by_a_reset_is_swept():
    def interrupt(status):
        if status.stage == "storing":
            raise KeyboardInterrupt

    before = set(os.listdir())
    if ON_BOARD:
        write(".id3-scratch-0", "left on FAT")
    with raises(KeyboardInterrupt):
        id3.Table(NAMES, generated(400), memory=2048, progress=interrupt)
    assert set(os.listdir()) == before


def test_bins_do_not_depend_on_row_order_and_keep_classes_apart():
    needs_heap(150_000)
    values = [n * 3 for n in range(700)]
    cuts = []
    for order in range(3):
        values.reverse() if order < 2 else Random(6).shuffle(values)
        rows = [[value, 1000 < value < 1012] for value in values]
        table = id3.Table(["x", "y"], rows, categorical={"y": [False, True]})
        cuts.append(list(table.highs[0]))
        assert id3.evaluate(id3.train(table, "id3"), rows).wrong == 0
    assert cuts[0] == cuts[1] == cuts[2] and 180 < len(cuts[0]) < 255


def test_progress_runs_through_each_stage():
    seen = {}

    def note(status):
        assert seen.get(status.stage, 0) <= status.done <= status.total
        seen[status.stage] = status.done

    id3.train(id3.read_csv(dataset("iris"), progress=note), progress=note)
    assert sorted(seen) == ["reading", "storing", "training"]


def test_other_tasks_run_during_training():
    ticks = []

    async def tick():
        while True:
            ticks.append(1)
            await asyncio.sleep(0)

    async def main():
        task = asyncio.create_task(tick())
        tree = await id3.train_async(await id3.read_csv_async(dataset("iris")), algorithm="id3")
        task.cancel()
        return tree

    assert asyncio.run(main()).to_bytes() == id3.train(id3.read_csv(dataset("iris")), "id3").to_bytes()
    assert len(ticks) > 8


def test_a_table_serves_one_training_at_a_time():
    table = id3.read_csv(dataset("iris"))
    for meddle, text in (
        (lambda _: id3.train(table), "already being"),
        (lambda _: table.close(), "cannot be closed"),
    ):
        with raises(ValueError, text):
            id3.train(table, progress=meddle)
    assert id3.train(table, "id3").node_count == 17


def test_too_small_a_budget_says_what_would_do():
    with raises(ValueError, "from 2048 up"):
        id3.read_csv(dataset("iris"), memory=100)


def test_classes_that_do_not_overlap_never_share_a_bin():
    needs_heap(150_000)
    for classes, padding in ((17, 0), (88, 0), (254, 0), (20, 63)):
        values = [
            100 * (key * 7 % classes) + noise
            for key in range(classes)
            for noise in range(4600 // (classes + 200))
        ]
        floats = array("f", [cell for value in values for cell in [value] + [0] * padding + [value // 100]])
        with id3.Table(range(padding + 2), floats, label_type=int) as table:
            spans = list(zip(table.lows[0], table.highs[0]))
            assert all([float_of(low) // 100 == float_of(high) // 100 for low, high in spans if high])
            assert classes <= len(spans) <= (72 if padding else 254)


def test_many_classes_that_overlap_leave_the_bins_evenly_spread():
    needs_heap(150_000)
    table = id3.Table("xy", array("f", [cell for n in range(2000) for cell in (n, n % 200)]))
    edges = [float_of(key) for key in table.highs[0]]
    assert len(edges) > 180 and max([high - low for low, high in zip([0] + edges, edges)]) < 80
