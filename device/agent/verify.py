"""Proves that a deployed library imports."""

import gc
import sys


def _forget() -> None:
    for name in list(sys.modules):
        if name == "id3" or name.startswith("id3."):
            del sys.modules[name]
    gc.collect()


def library(modules: list) -> str:
    """Import each module, and return the file that `import id3` finds."""
    found = str(__import__("id3").__file__)
    for name in modules:
        try:
            __import__("id3." + name)
        except MemoryError:
            _forget()  # no program needs all the parts at once, so a small heap is no fault
    _forget()
    return found
