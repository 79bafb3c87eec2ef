"""Runs on a board: cuts the power under real littlefs and FAT, at every write of a teaching session.

The session runs once on a disk in RAM that records its writes. Each prefix of that record is then the
disk as a cut would leave it, with no chance for the library to tidy up.
"""

import os

import vfs

import id3

FOLDER = "/cut"
NAME = FOLDER + "/colours"
FEATURES = ["r", "g", "shade"]
CAP = 12


class Disk:
    """With `erases`, it is flash: an erase sets every bit, and a write can only clear them."""

    def __init__(self, block_size, blocks, erases):
        self.block_size, self.erases = block_size, erases
        self.data = bytearray(b"\xff" * (block_size * blocks))
        self.writes = None

    def readblocks(self, block, buffer, offset=0):
        at = block * self.block_size + offset
        buffer[:] = memoryview(self.data)[at : at + len(buffer)]

    def writeblocks(self, block, buffer, offset=0):
        at = block * self.block_size + offset
        if self.erases:
            assert self.data[at : at + len(buffer)] == b"\xff" * len(buffer), "a write to unerased flash"
        self.put(at, bytes(buffer))

    def put(self, at, data):
        self.data[at : at + len(data)] = data
        if self.writes is not None:
            self.writes.append((at, data))

    def ioctl(self, operation, argument):
        if operation == 6:
            self.put(argument * self.block_size, b"\xff" * self.block_size)
        return {4: len(self.data) // self.block_size, 5: self.block_size}.get(operation, 0)


class Mounted:
    def __init__(self, system, disk, options):
        vfs.mount(system(disk, **options), FOLDER)

    def __enter__(self):
        pass

    def __exit__(self, *_):
        vfs.umount(FOLDER)


def formatted(system, block_size, blocks):
    flash = system == "VfsLfs2"
    options = {"progsize": block_size // 16} if flash else {}  # 256 of 4,096, as on a Pico
    disk = Disk(block_size, blocks, flash)
    getattr(vfs, system).mkfs(disk, **options)
    return disk, lambda disk: Mounted(getattr(vfs, system), disk, options)


def opened():
    return id3.Learner(NAME, FEATURES, max_samples=CAP)


def teach(number, label):
    row = [number * 1000, number + 0.5, f"a long name for shade {number % 3} " + "." * 40]
    return lambda learner: learner.teach(row, label)


def session():
    """Covers making the log, both kinds of undo, forgetting, the cap's rewrite, and replacing a model."""
    train, undo = id3.Learner.train, id3.Learner.undo
    steps = [teach(0, "red"), undo, teach(1, "red"), teach(2, 7), teach(3, "blue"), train]
    steps += [teach(4, "blue"), teach(5, 7), undo, train, lambda learner: learner.forget("blue"), train]
    steps += [teach(number, "red") for number in range(6, 30)]
    steps += [train, lambda learner: learner.model.save(NAME + ".id3")]
    return steps


def state():
    learner = opened()
    samples = list(learner.samples())
    labels = [label for _, label in samples]
    assert learner.counts() == {label: labels.count(label) for label in labels}
    return samples, learner.model and learner.model.to_bytes()


def carry_on(samples):
    """Whatever the cut left behind, teaching and training must work and disturb nothing."""
    learner = id3.Learner(NAME, FEATURES)
    learner.teach([1, 2, "dark"], "after")
    model = learner.train().to_bytes()
    found, saved = state()
    assert found[:-1] == samples and found[-1] == ([1, 2, "dark"], "after") and saved == model


def tears(data):
    """What may reach the disk of a write that is under way."""
    half = len(data) // 2
    return data[:1], data[:half], data[:-1], data[:half] + bytes([byte | 0x5A for byte in data[half:]])


def cut_everywhere(system, block_size, blocks, torn):
    """Return how many cuts were survived, and in how many of them only a pending file was left."""
    disk, mounted = formatted(system, block_size, blocks)
    blank = bytes(disk.data)
    history = []
    with mounted(disk):
        learner = opened()
        for step in session():
            before, disk.writes = state(), []
            step(learner)
            writes, disk.writes = disk.writes, None
            history.append((before, writes, state()))
    assert len(history[-1][2][0]) == CAP

    disk.data[:] = blank
    survivor = Disk(block_size, blocks, disk.erases)
    cuts = pending_only = 0
    for number, (before, writes, after) in enumerate(history):
        for index, (at, data) in enumerate(writes):
            for part in (tears(data) if torn else ()) + (data,):
                survivor.data[:] = disk.data
                survivor.put(at, part)
                with mounted(survivor):
                    names = os.listdir(FOLDER)
                    pending_only += bool(before[1]) and not {"colours.id3", "colours.samples"} <= set(names)
                    found = state()
                    finished = part is data and index == len(writes) - 1
                    assert found == after or (found == before and not finished), (number, index)
                    carry_on(found[0])
                cuts += 1
            disk.put(at, data)
    return cuts, pending_only


def cut_twice():
    """A second cut, while FAT holds only the pending model, must not destroy that too."""
    disk, mounted = formatted("VfsFat", 512, 128)
    old, new = [id3.train(id3.Table(["x", "y"], [[1, label]])) for label in ("old", "new")]
    with mounted(disk):
        old.save(NAME)
        os.rename(NAME, NAME + ".id3-new")
        start, disk.writes = bytes(disk.data), []
        new.save(NAME)
    writes, disk.writes = disk.writes, None
    disk.data[:] = start
    answers = []
    for at, data in writes:
        disk.put(at, data)
        with mounted(disk):
            answers.append(id3.load(NAME).predict([1]))
    return answers


def fill_up(system, block_size, blocks):
    """Teach until the disk is full; return the errors of `teach`, `train` and `forget`."""
    disk, mounted = formatted(system, block_size, blocks)
    with mounted(disk):
        learner = id3.Learner(NAME, FEATURES)
        teach(0, "first")(learner)
        model = learner.train().to_bytes()
        taught, errors = 1, []
        try:
            while True:
                teach(taught, taught * 7 % 31)(learner)
                taught += 1
        except OSError as error:
            errors.append(error.args[1])
        for step in (lambda: learner.train(algorithm="id3"), lambda: learner.forget("first")):
            try:
                step()
            except OSError as error:
                errors.append(error.args[1])
        samples, saved = state()
        assert [row[0] for row, _ in samples] == [1000 * number for number in range(taught)]
        assert saved == model and learner.predict([0, 0, "a"]) == "first"
        assert sorted(os.listdir(FOLDER)) == ["colours.id3", "colours.samples"]
        learner.clear()
        carry_on([])
    return errors


def erases_per_sample(samples):
    disk, mounted = formatted("VfsLfs2", 4096, 16)
    with mounted(disk):
        learner = id3.Learner(NAME, ["r", "g", "b"])
        disk.writes = []
        for number in range(samples):
            learner.teach([number, 2, 3], "red")
        return 100 * len([data for _, data in disk.writes if len(data) == 4096]) // samples
