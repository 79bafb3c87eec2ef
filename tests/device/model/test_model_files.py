import gc
import os
import struct
from binascii import crc32, unhexlify

from random_models import random_model
from support import ON_BOARD, dataset, raises, skip, write

import id3
from id3.base.random import Random

ROWS = [["Biscoe", 45, 15, 210, 5000, "male", 2008], [None] * 7, ["Mars", -1e30, 0, 1e30, 0, "x", 0]]

# Stored models must keep opening: never regenerate these.
VERSION_1 = (
    "896964330100000002000300010000001400000008000000080000001a00000000020000000080bf000010c101040000"
    "00000000000000000000000019020000010000000000a0c0030000001400010003000000000000000500000000020000"
    "000000000000000006000000000100000000000000000000070000000000000000000000000000000800000000020000"
    "010200000205000000020000010200000205000001020000000200001800000000000000000000000000000000000000"
    "0000000000000000000000006964330079006930007378006231006e00770070007100720073c19f1362"
)
RULES_1 = [
    "IF n <= 5 AND w in {r, s} THEN y = x (2 of 2 rows)",
    "IF n <= 5 AND w in {p, q} THEN y = 0 (2 of 2 rows)",
    "IF n > 5 (or missing) THEN y = True (5 of 5 rows)",
]


def sealed(body):
    return bytes(body) + struct.pack("<I", crc32(body))


def test_a_saved_model_comes_back_whole_and_replaces_the_old_one():
    table = id3.read_csv(dataset("penguins"))
    before = set(os.listdir())
    for algorithm in ("id3", "auto", "forest"):
        tree = id3.train(table, algorithm)
        tree.save("model.id3")
        loaded = id3.load("model.id3")
        assert (loaded.algorithm, loaded.to_bytes()) == (algorithm, tree.to_bytes())
        assert [loaded.predict(row) for row in ROWS] == [tree.predict(row) for row in ROWS]
    assert set(os.listdir()) - before == {"model.id3"}


def test_a_version_1_model_still_opens():
    tree = id3.from_bytes(unhexlify(VERSION_1))
    assert tree.rules() == RULES_1


def test_every_truncation_and_bit_flip_is_refused():
    data = id3.train(id3.Table(["x", "y"], [[1, "a"], [2, "b"]])).to_bytes()
    for size in range(len(data)):
        with raises(ValueError, "cut short" if size else "not an id3 model"):
            id3.from_bytes(data[:size])
    for at in range(len(data)):
        flipped = bytearray(data)
        flipped[at] ^= 1 << at % 8
        with raises(ValueError, "damaged" if at > 3 else "not an id3 model"):
            id3.from_bytes(bytes(flipped))


def test_other_files_are_refused_by_name():
    with raises(ValueError, "data.csv is not an id3 model"):
        id3.load(write("data.csv", "x,y\n1,a\n"))
    with raises(OSError, "absent.id3"):
        id3.load("absent.id3")
    body = bytearray(unhexlify(VERSION_1)[:-4])
    body[4] = 3
    with raises(ValueError, "format version 3"):
        id3.from_bytes(sealed(body))


def test_damage_under_a_right_checksum_is_refused_or_harmless():
    random = Random(4)
    rows = [[n % 7, "c%d" % (n % 6), n % 6 % 2 + (n % 7 > 3)] for n in range(42)] + [[None, None, 3]]
    refused = 0
    for bins, split in ((3, "multiway"), (None, "subset"), (None, "binary")):
        data = id3.train(id3.Table(["x", "w", "y"], rows, bins=bins), "id3", split=split).to_bytes()
        for _ in range(100):
            body = bytearray(data[:-4])
            body[6 + random.below(len(body) - 6)] ^= 1 << random.below(8)
            try:
                tree = id3.from_bytes(sealed(body))
            except ValueError:
                refused += 1
                continue
            for row in ([0, "c1"], [6, "new"], [None, None], [3, "c4"]):
                assert tree.predict(row) in tree.labels
            assert tree.rules() and tree.prune(1).node_count
    assert 60 < refused < 290


def test_to_bytes_needs_room_for_only_one_copy():
    if not ON_BOARD:
        skip("only MicroPython counts what is allocated")
    gc.collect()
    if gc.mem_free() < 150_000:
        skip("needs 150 KB of heap, as the collector is off")
    tree = random_model(1, 400)
    tree.to_bytes()  # so that nothing is imported below
    gc.collect()
    gc.disable()
    try:
        before = gc.mem_alloc()
        size = len(tree.to_bytes())
        taken = gc.mem_alloc() - before
    finally:
        gc.enable()
    assert size > 10_000 and taken < size * 3 // 2, (size, taken)
