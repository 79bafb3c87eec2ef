"""Runs on a board."""

import gc


def measure(path, row):
    gc.collect()
    before = gc.mem_alloc()
    import id3

    model = id3.load(path)
    model.predict(row)
    gc.collect()
    return gc.mem_alloc() - before
