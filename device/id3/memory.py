"""How much RAM reading and training may use."""

import gc

from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .data.table import Table

LEAST = const(2048)
OFTEN = const(6144)  # bytes between collections while memory is short
_LEAST_RETRY = const(4096)  # with less, a large table takes so many passes that it seems to hang

# CPython has no mem_free, and no limit.
_HEAP = gc.mem_free() + gc.mem_alloc() if hasattr(gc, "mem_free") else 0


def budget(memory: "int | None", wanted: int, trusting: bool = True) -> int:
    """Return the bytes to work in: `memory` if given, else `wanted` or half of what is free."""
    if memory is not None:
        if not isinstance(memory, int) or memory < LEAST:
            raise ValueError("memory must be at least %d bytes, not %r" % (LEAST, memory))
        return memory
    # Asking what is free walks the whole heap, which takes longer than a small job: that relies on `halve`.
    if (trusting and wanted < _HEAP >> 2) or not _HEAP or wanted < gc.mem_free() >> 1:
        return wanted
    gc.collect()
    return max(LEAST, min(wanted, gc.mem_free() >> 1))


def halve(table: "Table") -> bool:
    """After a MemoryError, give the table's buffers less room; return False if there is no less.

    Free memory may be in pieces, or wanted for the tree. The result never depends on the budget.
    """
    if table.memory < _LEAST_RETRY * 2 or not _HEAP:
        return False
    gc.collect()
    table.memory = max(_LEAST_RETRY, min(table.memory, gc.mem_free()) >> 1)
    return True


def collect_every(size: int) -> int:
    """Set a small heap's collection threshold, and return the one before; -1 is none.

    Left alone, garbage fills the whole heap between collections, and what outlives it ends up scattered
    so that no large piece is free.
    """
    if not 0 < _HEAP < 1 << 20:
        return -1
    before = gc.threshold()
    gc.threshold(size)
    return before


def import_compactly(name: str) -> "Any":
    """Import a part of the library. Each file opened leaves kilobytes of garbage between its objects."""
    before = collect_every(OFTEN)
    try:
        return __import__("id3." + name, None, None, ("",))
    finally:
        collect_every(before)


def shortage(job: str, remedy: str) -> MemoryError:
    """Return the error for a job that ran out of memory. Call it once the job's buffers are dropped."""
    gc.collect()
    free = " in the %d bytes free" % gc.mem_free() if _HEAP else ""
    return MemoryError("not enough memory to %s%s: %s" % (job, free, remedy))
