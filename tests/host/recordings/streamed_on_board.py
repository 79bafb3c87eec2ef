"""Runs on a board: reads a recording's text as a program there would, and streams it."""

import id3


def labels(model, path):
    sample, push = id3.load(model).stream("f")
    found = []
    with open(path) as file:
        for line in file:
            for axis, cell in enumerate(line.split(",")):
                sample[axis] = float(cell)
            label = push()
            if label is not None:
                found.append(label)
    return found
