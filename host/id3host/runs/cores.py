"""Spreads the trees of a validation over this computer's cores."""

import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import TimeoutError as TooSlow
from typing import Any

from id3host.console.errors import naming_flags

_WORTH_SECONDS = 2.5  # starting the other processes takes about one


def spread_out(
    examiner: Any,
    splits: Iterable[Any],
    count: int,
    *,
    progress: Callable[[Any], object],
    time_left: Callable[[], float | None],
) -> Iterator[Any]:
    """Yield each split's result in order, from this process until those that are left would repay others."""
    splits = iter(splits)
    for done, split in enumerate(splits, 1):
        started = time.process_time()
        yield examiner.examine(split, progress)
        if count - done > 1 and (time.process_time() - started) * (count - done) > _WORTH_SECONDS:
            break
    else:
        return
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=-1, return_as="generator", timeout=time_left(), max_nbytes=None)
    try:
        for result in parallel(delayed(_examine)(examiner, split) for split in splits):
            time_left()
            yield result
    except TooSlow:
        time_left()
        raise


def _examine(examiner: Any, split: Any) -> Any:
    with naming_flags():
        return examiner.examine(split)
