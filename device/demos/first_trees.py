"""Learn play-tennis and iris with ID3, and report the held-out accuracy, the time and the heap."""

import gc
import time

import id3

for path, folds in (("play_tennis.csv", 14), ("iris.csv", 10)):
    score = id3.cross_validate(path, folds, algorithm="id3")  # also loads the modules, untimed

    gc.collect()
    free, start = gc.mem_free(), time.ticks_us()
    table = id3.read_csv(path)
    tree = id3.train(table, "id3")
    elapsed = time.ticks_diff(time.ticks_us(), start)
    gc.collect()
    held = free - gc.mem_free()

    print("==", path)
    print(tree)
    print("Held-out accuracy, %d folds: %d of %d rows" % (folds, score.correct, score.total), end=" ")
    print("(%.1f%%)" % (100 * score.accuracy))
    print("File to tree: %.1f ms. Heap held by the table and tree: %d bytes\n" % (elapsed / 1000, held))
    del table, tree
