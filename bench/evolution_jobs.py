"""Runs on the board for evolution.py."""

import gc
import time


def score(train, test, train_keep, test_keep, reading, settings, seeds):
    """Return, for each of `settings`, (correct, tested, nodes) for each seed."""
    import id3

    results = []
    with id3.read_csv(train, keep=train_keep, **reading) as table:
        for options in settings:
            results.append([])
            for seed in seeds if options["algorithm"] == "evolve" else seeds[:1]:
                tree = id3.train(table, seed=seed, **options)
                held_out = id3.evaluate(tree, test, keep=test_keep)
                results[-1].append((held_out.correct, held_out.total, tree.node_count))
    return results


def squeezed(path, reading, free):
    """Read and evolve with only `free` bytes of heap left after the imports.

    Return the milliseconds, the generations, the bytes that the imports took, and the model.
    """
    ballast = [None] * 1024
    gc.collect()
    before = gc.mem_alloc()
    import id3.data.table
    import id3.learn.evolve
    import id3.learn.training

    gc.collect()
    code = gc.mem_alloc() - before
    size, used = gc.mem_free() - free, 0
    while size >= 16:
        try:
            ballast[used] = bytearray(size)
            used += 1
            size = min(size, gc.mem_free() - free)
        except MemoryError:  # the free heap is in pieces
            size >>= 1
    started, statuses = time.ticks_ms(), []
    table = id3.read_csv(path, **reading)
    tree = id3.train(table, algorithm="evolve", progress=lambda status: statuses or statuses.append(status))
    taken = time.ticks_diff(time.ticks_ms(), started)
    ballast.clear()
    return taken, statuses[0].generation, code, tree.to_bytes()
