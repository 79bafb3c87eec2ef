"""What bench.py measures. It runs as it is on CPython and on a board; times are in microseconds."""

import gc
import os
import sys
import time

ON_BOARD = sys.implementation.name == "micropython"
MODEL = "timed.id3"


def now():
    return time.ticks_us() if ON_BOARD else time.perf_counter_ns() // 1000


def since(start):
    return time.ticks_diff(now(), start) if ON_BOARD else now() - start


def best_of(repeats, action):
    """Return the shortest time, or None if there is not enough memory."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = now()
        try:
            action()
        except MemoryError:
            return None
        times.append(since(start))
    return min(times)


def ours(path, repeats):
    """The first of the repeats loads the modules."""
    import id3

    times = {"file": best_of(repeats, lambda: id3.train(id3.read_csv(path), "id3"))}
    with id3.read_csv(path) as table:
        times["train"] = best_of(repeats, lambda: id3.train(table, "id3"))
        times["auto"] = best_of(repeats, lambda: id3.train(table))
    return times


def baseline(path, repeats):
    import textbook

    times = {"file": best_of(repeats, lambda: textbook.train(*textbook.read(path))), "train": None}
    if times["file"]:
        rows, numeric = textbook.read(path)
        times["train"] = best_of(repeats, lambda: textbook.train(rows, numeric))
    return times


class Watch:
    """A `progress=` that finds the longest silence, or the most heap in use: finding that takes time."""

    def __init__(self, heap):
        self.heap = heap
        self.calls = self.longest = self.peak = 0
        self.stage = ""
        gc.collect()
        self.floor = gc.mem_alloc() if ON_BOARD else 0
        self.last = now()

    def __call__(self, status=None):
        self.calls += 1
        stage = status.stage if status else ""
        if not self.heap:
            self.longest = max(self.longest, since(self.last))
            self.last = now()
        elif self.calls % 16 == 0 or stage != self.stage or not status:
            gc.collect()
            self.peak = max(self.peak, gc.mem_alloc() - self.floor)
        self.stage = stage


def peak_heap(action):
    """Return the most heap that `action(progress)` holds; on a board, sampled between steps."""
    if not ON_BOARD:
        import tracemalloc

        tracemalloc.start()
        action(None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak
    watch = Watch(True)
    result = action(watch)
    watch()
    del result
    return watch.peak


def first_prediction(path):
    """Return the time and the heap kept to answer with the play-tennis model. Needs a fresh MicroPython."""
    gc.collect()
    before, start = gc.mem_alloc(), now()
    tree = __import__("id3").load(path)
    tree.predict(["Sunny", "Hot", "High", "Weak"])
    elapsed = since(start)
    gc.collect()
    return elapsed, gc.mem_alloc() - before


def imports(algorithm):
    """Return the time and heap to load the reader and a learner. Needs a fresh MicroPython."""
    gc.collect()
    before, start = gc.mem_alloc(), now()
    id3 = __import__("id3")
    for part in ("table", "training", "_auto" if algorithm == "auto" else "_grow"):
        getattr(id3, part)
    elapsed = since(start)
    gc.collect()
    return elapsed, gc.mem_alloc() - before


def operations(path, row, repeats):
    """Return [name, time, peak heap] for each public operation on one file."""
    import id3

    table = id3.read_csv(path)
    tree = id3.train(table, "id3")
    tree.save(MODEL)
    actions = [("read_csv", lambda progress: id3.read_csv(path, progress=progress))]
    for algorithm in ("id3", "cart", "auto", "forest"):
        actions.append(
            ("train " + algorithm, lambda progress, name=algorithm: id3.train(table, name, progress))
        )
    actions += [
        ("prune, at random", lambda _: tree.prune(1)),
        ("prune, validated", lambda _: tree.prune(validation=path)),
        ("evaluate", lambda progress: id3.evaluate(tree, path, progress=progress)),
        ("predict, 100 times", lambda _: [tree.predict(row) for _ in range(100)]),
        ("save", lambda _: tree.save(MODEL)),
        ("load", lambda _: id3.load(MODEL)),
    ]
    results = []
    for name, action in actions:
        try:
            action(None)  # loads its modules
            heap = peak_heap(action)
        except MemoryError:
            heap = None
        results.append([name, best_of(repeats, lambda action=action: action(None)), heap])
    table.close()
    os.remove(MODEL)
    return results


def confined(path, free, algorithm="id3", heap=False):
    """Learn a file with only `free` bytes of heap left after the imports (None: whatever there is)."""
    import id3

    for part in ("read_csv", "train", "keys", "_blocks"):
        getattr(id3, part)
    ballast = []
    gc.collect()
    while free and gc.mem_free() > free:
        ballast.append(bytearray(min(2048, gc.mem_free() - free)))
    watch, start = Watch(heap), now()
    with id3.read_csv(path, progress=watch) as table:
        written = table.store.file.size if table.store.on_flash else 0
        reading = since(start)
        tree = id3.train(table, algorithm, watch)
    watch()
    return {
        "time": since(start),
        "reading": reading,
        "longest": watch.longest,
        "peak": watch.peak,
        "written": written,
        "nodes": tree.node_count,
    }
