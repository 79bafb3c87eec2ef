"""Learn play-tennis and iris on the board, and report the accuracy, time and heap."""

import gc
import time

import id3


def learn(path: str) -> None:
    id3.train(id3.read_csv(path))  # loads the modules, so that the figures are of the learning alone
    gc.collect()
    free, start = gc.mem_free(), time.ticks_us()
    table = id3.read_csv(path)
    tree = id3.train(table)
    elapsed = time.ticks_diff(time.ticks_us(), start)
    gc.collect()
    held = free - gc.mem_free()
    print(tree)
    print("Learned from %d rows in %.1f ms; the table and tree hold %d bytes." % (len(table), elapsed / 1000, held))
