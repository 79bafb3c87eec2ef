"""Progress bars for long work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

Progress = Callable[[float, float | None], None]


@contextmanager
def progress_bar(description: str, unit: str = "it") -> Iterator[Progress]:
    """Yield `show(done, total)`, where a total of None means unknown.

    The bar goes to standard error, only on a terminal and only once the work has lasted half a second.
    """
    with tqdm(
        desc=description,
        unit=unit,
        unit_scale=unit == "B",
        file=sys.stderr,
        disable=None,
        delay=0.5,
        leave=False,
    ) as bar:

        def show(done: float, total: float | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
