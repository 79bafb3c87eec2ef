"""Runs on the board for field.py. Times are in microseconds."""

import gc
import os
import time
from array import array

import id3
from id3.random import Random

FEATURES = [f"f{number}" for number in range(12)]
CLASSES = 4


def timed(work, *args):
    start = time.ticks_us()
    work(*args)
    return time.ticks_diff(time.ticks_us(), start)


def generated(chance, number, decimals=False):
    """Readings of an ADC: classes whose values overlap in every feature, so the tree has work to do."""
    label = number % CLASSES
    row = [
        (label * (index + 1) * 7 % 5) * 4000 + chance.below(20000) + chance.below(20000)
        for index in range(len(FEATURES))
    ]
    return [value / 997 for value in row] if decimals else row, label


def teach_file(path):
    with open(path) as file:
        learner = id3.Learner("occupancy", file.readline().strip().split(",")[:-1])
        for line in file:
            cells = line.split(",")
            learner.teach([float(cell) for cell in cells[:-1]], int(cells[-1]))


def train_occupancy():
    learner = id3.Learner("occupancy")
    return timed(learner.train), sum(learner.counts().values()), learner.model.node_count


def retrain(decimals):
    chance, learner = Random(0), id3.Learner("retrain", FEATURES)
    for number in range(200):
        learner.teach(*generated(chance, number, decimals))
    first = timed(learner.train)  # with the import of the reader and grower
    again = timed(learner.train)
    row = generated(chance, 0, decimals)[0]
    learner.predict(row, True)  # reads the log
    gc.collect()
    result = (
        first,
        again,
        learner.model.node_count,
        timed(learner.predict, row),
        timed(learner.predict, row, True),
    )
    learner.clear()
    return result


def window():
    chance, window, sample = Random(0), id3.Window("xyz", 128), array("h", (0, 0, 0))
    adding = 0
    for _ in range(128):
        for axis in range(3):
            sample[axis] = chance.below(65536) - 32768
        adding += timed(window.add, sample)
    return timed(window.features), adding // 128


def teach_around(sample):
    """Bring the log up to 25 short of `sample`; return the time to open it, and the mean of the next 50.

    littlefs copies a file's last block at each append, so one teach can take twice as long as the next.
    """
    chance, learner = Random(0), id3.Learner("long", FEATURES)
    for number in range(sum(learner.counts().values()), sample - 25):
        learner.teach(*generated(chance, number))
    opening = timed(id3.Learner, "long", FEATURES)
    mean = sum([timed(learner.teach, *generated(chance, number)) for number in range(50)]) // 50
    return opening, mean, os.stat("long.samples")[6]


def heap_use():
    """Return the heap in use after each 50 rounds and a retraining."""
    chance, learner = Random(0), id3.Learner("heap", FEATURES[:3], reject_unfamiliar=True)
    used = array("I", bytes(4 * 20))
    for training in range(20):
        for number in range(50):
            row, label = generated(chance, number)
            row = [value // 16 + 4000 * label for value in row[:3]]
            learner.teach(row, label)
            learner.predict(row)
        learner.train()
        gc.collect()
        used[training] = gc.mem_alloc()
    learner.clear()
    return list(used)
