"""Functions that the link's tests call on a board."""

import time


def echo(*args, **options):
    return [list(args), options]


def total(emit):
    """Pull numbers from the host until it has no more."""
    seen = 0
    while numbers := emit(seen):
        seen += sum(numbers)
    return seen


def work(milliseconds, progress=None):
    """Keep busy without a word, unless asked for progress."""
    start = time.ticks_ms()
    while (spent := time.ticks_diff(time.ticks_ms(), start)) < milliseconds:
        if progress:
            progress(spent, milliseconds)
        time.sleep_ms(1)
    return "done"


def hoard():
    kept = []
    while True:
        kept.append(bytearray(1000))


class BadRow(ValueError):
    def __init__(self, line):
        super().__init__(f"line {line} is ragged")
        self.line = line


def refuse():
    raise BadRow(7)


def fill_up():
    raise OSError(28, "the disk is full, after 9 bytes")


def shout():
    print("plain \x04 output\n>>> ")
    return 1
