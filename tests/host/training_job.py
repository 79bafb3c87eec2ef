"""Runs as it is in CPython and on a board."""

import os
from binascii import crc32

import id3


def model_bytes(path, bins=None, prune=None, **options):
    tree = id3.train(id3.read_csv(path, bins=bins), **options)
    return (tree.prune(prune, seed=5) if prune else tree).to_bytes()


def model_checksum(path, options=None):
    """Needs no room for the model's bytes in one piece."""
    with id3.read_csv(path) as table:
        tree = id3.train(table, **(options or {"algorithm": "id3"}))
    return crc32(tree.counts, crc32(tree.nodes))


def train_when_crowded(path):
    """Fill the heap once the table is in RAM. Return whether its rows moved, and the model's checksum."""
    import gc

    import id3.data.blocks
    import id3.learn.shortage

    id3.train(id3.read_csv(path, keep=b"\xff"), "id3")  # loads the code
    table = id3.read_csv(path, memory=160_000)
    assert not table.store.on_flash
    ballast = None
    gc.collect()
    while gc.mem_free() > 24_000:
        ballast = bytearray(512), ballast
    tree = id3.train(table, "id3")
    return table.store.on_flash, crc32(tree.counts, crc32(tree.nodes))


def bins_of(path):
    """Return what holds the ends of the bins, and their checksum."""
    with id3.read_csv(path) as table:
        checksum = 0
        for column in range(len(table.columns)):
            checksum = crc32(table.lows[column], crc32(table.highs[column], checksum))
        return type(table.lows).__name__, checksum


class TinyDisk:
    def __init__(self):
        self.data = bytearray(512 * 24)

    def readblocks(self, block, buffer, offset=0):
        buffer[:] = self.data[512 * block + offset : 512 * block + offset + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        self.data[512 * block + offset : 512 * block + offset + len(buffer)] = buffer

    def ioctl(self, operation, _):
        return {4: 24, 5: 512}.get(operation, 0)


def read_on_a_tiny_disk():
    """Return the error for a file whose cells do not fit beside it, and the files left."""
    import vfs

    disk, home = TinyDisk(), os.getcwd()
    vfs.VfsLfs2.mkfs(disk)
    vfs.mount(vfs.VfsLfs2(disk), "/tiny")
    os.chdir("/tiny")
    try:
        with open("rows.csv", "w") as file:
            file.write("w,y\n" + "a,p\nb,q\n" * 1000)
        id3.read_csv("rows.csv", memory=2048)
    except OSError as error:
        return str(error), os.listdir()
    finally:
        os.chdir(home)
        vfs.umount("/tiny")
