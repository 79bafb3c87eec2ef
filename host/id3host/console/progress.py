"""Progress bars for long work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

Progress = Callable[[float, float | None], None]


class Show(Protocol):
    def __call__(self, done: float, total: float | None, note: str = "") -> None: ...


@contextmanager
def progress_bar(description: str, unit: str = "it") -> Iterator[Show]:
    """Yield `show(done, total, note="")`. A total of None means unknown, and `done` may start over.

    The bar goes to standard error, only on a terminal and only once the work has lasted half a second.
    """
    if not sys.stderr.isatty():
        yield lambda done, total, note="": None
        return
    from tqdm import tqdm  # slow to import

    with tqdm(
        desc=description,
        unit=unit,
        unit_scale=unit == "B",
        file=sys.stderr,
        delay=0.5,
        leave=False,
        miniters=0,  # redraw by the clock, also when only the note changes
    ) as bar:

        def show(done: float, total: float | None, note: str = "") -> None:
            bar.total = total
            bar.set_postfix_str(note, refresh=False)
            bar.update(done - bar.n)

        yield show
