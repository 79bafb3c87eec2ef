"""The memory guard: how much RAM a job may use, when the collector runs, and what follows a MemoryError."""

import gc

from ..viper import const
from .errors import check_count

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from .steps import Steps

LEAST = const(2048)
_OFTEN = const(6176)  # bytes between collections; no number that a program would choose for itself
_LEAST_RETRY = const(4096)  # with less, a large table takes so many passes that it seems to hang
_OVERHEAD = const(16_384)  # of training: what no budget makes smaller

HEAP = gc.mem_free() + gc.mem_alloc() if hasattr(gc, "mem_free") else 0  # CPython has no limit


class _Tidy:
    """Inside `with tidy:` a small heap is collected often. Uses may nest or overlap in any order.

    Left alone, garbage fills the whole heap between collections, and what outlives it ends up scattered
    so that no large piece is free.
    """

    def __init__(self, wanted: bool) -> None:
        self.wanted = wanted
        self.imported: set[object] = set()
        self.users: list[None] = []  # a count that threads cannot get wrong
        self.before = -1

    def when(self, is_short: object) -> "_Tidy":
        """Tidy only if memory `is_short`: a collection takes a Pico as long as a small job."""
        return self if is_short else _idle

    def importing(self, part: object) -> "_Tidy":
        """Tidy only the first time that a part of the library is wanted."""
        is_new = part not in self.imported
        self.imported.add(part)
        return self.when(is_new)

    def __enter__(self) -> None:
        if self.wanted:
            threshold = gc.threshold()
            if threshold != _OFTEN:
                self.before = threshold
            self.users.append(None)
            gc.threshold(_OFTEN)

    def __exit__(self, *_: object) -> None:
        if self.wanted:
            self.users.pop()
            if not self.users:
                gc.threshold(self.before)


tidy, _idle = _Tidy(0 < HEAP < 1 << 20 and hasattr(gc, "threshold")), _Tidy(False)


def budget(memory: "int | None", wanted: int, trusting: bool = True) -> int:
    """Return the bytes to work in: `memory` if given, else `wanted` or half of what is free."""
    if memory is not None:
        check_count("memory", memory, LEAST)
        return memory
    # Asking what is free walks the whole heap, which takes longer than a small job: that relies on a retry.
    if (trusting and wanted < HEAP >> 2) or not HEAP or wanted < gc.mem_free() >> 1:
        return wanted
    gc.collect()
    return max(LEAST, min(wanted, gc.mem_free() >> 1))


def share_out(table: "Any") -> None:
    """Before training on a table on flash, leave the model half of what is free."""
    if HEAP:
        gc.collect()
        table.memory = min(table.memory, max(_LEAST_RETRY, (gc.mem_free() - _OVERHEAD) >> 1))


def spare() -> int:
    """Return the bytes free while a job is short of memory, and otherwise 0."""
    if not tidy.users:
        return 0
    gc.collect()
    return gc.mem_free()


def attempt(table: "Any", make_steps: "Callable[[], Steps]", describe: "Callable[[], Any]") -> "Steps":
    """Return the result of `make_steps()`, starting it again with less `table.memory` after a MemoryError.

    Free memory may be in pieces, or wanted for the result, which never depends on the budget. When there
    is no less to give, `describe()` returns the job and the remedy for `shortage`.
    """
    try:
        return (yield from make_steps())
    except MemoryError:
        pass
    with tidy:
        while halve(table):
            try:
                return (yield from make_steps())
            except MemoryError:
                pass
    raise shortage(*describe())


def halve(table: "Any") -> bool:
    """Give the table's buffers less room; return False if there is no less."""
    if table.memory <= _LEAST_RETRY or not HEAP:
        return False
    gc.collect()
    table.memory = max(_LEAST_RETRY, min(table.memory, gc.mem_free()) >> 1)
    return True


def shortage(job: str, remedy: str) -> MemoryError:
    """Return the error for a job that ran out of memory. Call it once the job's buffers are dropped."""
    gc.collect()
    free = " in the %d bytes free" % gc.mem_free() if HEAP else ""
    return MemoryError("not enough memory to %s%s: %s" % (job, free, remedy))
