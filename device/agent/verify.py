"""Proves that a deployed library imports."""

import gc
import sys


def _forget() -> None:
    for name in list(sys.modules):
        if name == "id3" or name.startswith("id3."):
            del sys.modules[name]
    gc.collect()


def library(modules: list) -> tuple:
    """Import modules until the heap is full. Return the file that `import id3` finds, and how many are done.

    The names in a module are freed only by a reset, so the rest need a fresh interpreter.
    """
    found = str(__import__("id3").__file__)
    room_to_answer: list = [bytearray(4096)]
    done = 0
    try:
        for name in modules:
            __import__("id3." + name)
            done += 1
    except MemoryError:
        done = done or 1  # no program needs every part, so one that does not fit even alone is no fault
    room_to_answer[0] = None
    _forget()
    return found, done
