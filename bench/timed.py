"""The jobs that on_board.py times, each in a fresh MicroPython. Times are in milliseconds.

Each job imports the library for itself, so that `first_use` can measure that.
"""

import gc
import random
import struct
import time
from array import array

DATA = "data.csv"
FEATURES = [f"f{number}" for number in range(12)]


def since(start):
    return time.ticks_diff(time.ticks_us(), start) / 1000


def best_of(repeats, action):
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.ticks_us()
        action()
        times.append(since(start))
    return min(times)


def warm(repeats, action):
    """Time an action after a first run, which loads its modules."""
    action()
    return best_of(repeats, action)


def ours(repeats):
    import id3

    file = warm(repeats, lambda: id3.train(id3.read_csv(DATA), "id3"))
    with id3.read_csv(DATA) as table:
        train = best_of(repeats, lambda: id3.train(table, "id3"))
        return file, train, warm(repeats, lambda: id3.train(table))


def textbook(repeats):
    from textbook import read, train

    file = best_of(repeats, lambda: train(*read(DATA)))
    rows, numeric = read(DATA)
    return file, best_of(repeats, lambda: train(rows, numeric))


def stored_rows(width, first, count=1 << 20):
    with open("rows.bin", "rb") as file:
        file.seek(2 * width * first)
        while count and (row := file.read(2 * width)):
            yield struct.unpack(f"<{width}h", row)
            count -= 1


def accuracy(predict, width, first):
    right = [predict(row[:-1]) == row[-1] for row in stored_rows(width, first)]
    return 100 * sum(right) / len(right)


def forest(count, width, _classes, repeats):
    import id3

    def make_table():
        return id3.Table([f"x{n}" for n in range(width)], stored_rows(width, 0, count))

    making = warm(repeats, lambda: make_table().close())
    with make_table() as table:
        right = accuracy(id3.train(table, "forest", trees=10).predict, width, count)
        return best_of(repeats, lambda: id3.train(table, "forest", trees=10)), right, making


def extratrees(count, width, classes, repeats):
    import emlearn_extratrees

    # Ten trees of depth 10 with leaves of one row, one threshold, and all rows and columns.
    model = emlearn_extratrees.new(width - 1, classes, 10, 10, 1, 1, 1.0, 1.0, 4000, count, 42)
    values, labels = array("h"), array("h")
    for row in stored_rows(width, 0, count):
        values.extend(array("h", row[:-1]))
        labels.append(row[-1])
    taken = best_of(repeats, lambda: model.train(values, labels))
    shares = array("f", bytes(4 * classes))
    return taken, accuracy(lambda row: model.predict_proba(array("h", row), shares), width, count)


def ballast(free):
    """Return buffers that leave only `free` bytes of the heap."""
    buffers, used = [None] * 512, 0
    gc.collect()
    size = 2048
    while (size := min(size, gc.mem_free() - free)) >= 16:
        try:
            buffers[used] = bytearray(size)
            used += 1
        except MemoryError:  # the free heap is in pieces
            size >>= 1
    return buffers


class Watch:
    """A `progress=` that finds the longest silence."""

    def __init__(self):
        self.longest = 0
        self.status = None
        self.last = time.ticks_us()

    def __call__(self, status=None):
        self.longest = max(self.longest, time.ticks_diff(time.ticks_us(), self.last))
        self.status = status or self.status
        self.last = time.ticks_us()


def confined(free):
    import id3

    with id3.read_csv("warm_up.csv", memory=8192) as table:  # loads all that flash needs
        id3.train(table, "id3")
    table = None
    held = ballast(free)
    watch, start = Watch(), time.ticks_us()
    with id3.read_csv(DATA, progress=watch) as table:
        reading = since(start)
        tree = id3.train(table, "id3", watch)
    watch()
    held.clear()
    return since(start), reading, watch.longest / 1000, tree.node_count


def evolve(free):
    import id3

    id3.train(id3.read_csv(DATA), "evolve", generations=1)
    held = ballast(free)
    watch, start = Watch(), time.ticks_us()
    id3.train(id3.read_csv(DATA), "evolve", watch)
    held.clear()
    return since(start), watch.status.generation


def first_use(algorithm):
    gc.collect()
    before, start = gc.mem_alloc(), time.ticks_us()
    import id3

    tree = id3.train(id3.read_csv("tennis.csv"), algorithm) if algorithm else id3.load("tennis.id3")
    tree.predict(["Sunny", "Hot", "High", "Weak"])
    taken = since(start)
    gc.collect()
    return taken, (gc.mem_alloc() - before) / 1024


def operations(row, repeats):
    import id3

    times = []

    def measure(name, action):
        times.append((name, warm(repeats, action)))

    measure("read_csv", lambda: id3.read_csv(DATA).close())
    with id3.read_csv(DATA) as table:
        for algorithm in ("id3", "cart", "auto", "forest"):
            measure("train, " + algorithm, lambda algorithm=algorithm: id3.train(table, algorithm))
        tree = id3.train(table, "id3")
    measure("prune, at random", lambda: tree.prune(1))
    measure("prune, on a validation file", lambda: tree.prune(validation=DATA))
    measure("evaluate", lambda: id3.evaluate(tree, DATA))
    measure("predict, 100 times", lambda: [tree.predict(row) for _ in range(100)])
    measure("save", lambda: tree.save("timed.id3"))
    measure("load", lambda: id3.load("timed.id3"))
    return times


def sample(number):
    """Return readings of an ADC and a label. The classes overlap, so the tree has work to do."""
    label = number % 4
    noise = [random.getrandbits(14) + random.getrandbits(14) for _ in FEATURES]
    return [label * (index + 1) * 7 % 5 * 3300 + value for index, value in enumerate(noise)], label


def teach_time(learner, count):
    """littlefs copies a file's last block at each append, so only a mean is steady."""
    samples = [sample(number) for number in range(count)]
    return best_of(1, lambda: [learner.teach(*each) for each in samples]) / count


def teaching():
    import id3

    random.seed(1)
    learner, row = id3.Learner("short", FEATURES), sample(0)[0]
    window, reading = id3.Window("xyz", 128), array("h", (1, -2, 3))
    return [
        ("teach, up to sample 200", sum(teach_time(learner, 50) for _ in range(4)) / 4),
        ("train on those, with the imports", best_of(1, learner.train)),
        ("train again", best_of(1, learner.train)),
        ("predict", warm(1, lambda: learner.predict(row))),
        ("predict, with reject_unfamiliar", warm(1, lambda: learner.predict(row, True))),
        ("Window.add", warm(1, lambda: [window.add(reading) for _ in range(128)]) / 128),
        ("Window.features", warm(1, window.features)),
    ]


def long_log():
    import id3

    return [
        ("open a log of 5,000", warm(1, lambda: id3.Learner("long", FEATURES))),
        ("teach, from sample 5,000", teach_time(id3.Learner("long", FEATURES), 50)),
    ]


def streaming(typecode):
    """The time to start, the heap kept with the code, and the slowest push between hops and at one."""
    gc.collect()
    before, start = gc.mem_alloc(), time.ticks_us()
    import id3

    sample, push = id3.load("model.id3").stream(typecode)
    starting = since(start)
    slowest, clock = [0, 0], time.ticks_us
    for _ in range(600):
        for axis in range(len(sample)):
            sample[axis] = random.randint(-2000, 2000)
        start = clock()
        label = push()
        took = time.ticks_diff(clock(), start)
        slowest[label is not None] = max(took, slowest[label is not None])
    gc.collect()
    return starting, (gc.mem_alloc() - before) / 1024, slowest[0], slowest[1] / 1000
