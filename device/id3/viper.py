"""Stand-ins that let one source run as viper and as plain Python.

MicroPython's compiler gives these names their meaning without looking them up. Anywhere else they
change nothing, so a kernel indexes the arrays themselves and Python checks every index. Kernels
therefore take unsigned arrays of the pointer's width, and never rely on wrapping. On a PC, the
host package has numba compile the same source for large jobs.
"""

import sys
from array import array


def const(value):  # type: ignore[no-untyped-def]
    return value


TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

ptr8: "Any" = const
ptr16: "Any" = const
ptr32: "Any" = const
uint = int


class micropython:
    viper: "Any" = const


expect: "Any" = const  # expect(cells) starts a job of about that many cells

if sys.implementation.name == "cpython" and not TYPE_CHECKING:
    try:
        from id3host.kernels import expect, micropython, ptr8, ptr16, ptr32  # noqa: F401
    except ImportError:  # the library was copied alone
        pass

_zeros = array("I")


def words(count: int) -> array:
    """Return `count` unsigned 32-bit zeros."""
    if not _zeros:
        _zeros[:] = array("I", bytearray(512))
    if count <= 128:  # a slice is one search of a board's heap, not two
        return _zeros[:count]
    if count <= 1024 or sys.implementation.name == "cpython":
        try:
            return array("I", bytearray(4 * count))  # not bytes, which a board would hash
        except MemoryError:
            pass
    made = array("I", range(count))  # slower, but needs the room only once
    for at in range(0, count - 128, 128):
        made[at : at + 128] = _zeros
    made[-128:] = _zeros
    return made
