"""The memory guard."""

import gc

from support import skip

from id3.base import memory


def test_overlapping_jobs_put_the_collectors_threshold_back():
    if not hasattr(gc, "threshold"):
        skip("CPython's collector has no threshold in bytes")

    def job():
        with memory.tidy:
            yield

    wanted, before = memory.tidy.wanted, gc.threshold()
    memory.tidy.wanted = True
    try:
        first, second = job(), job()
        next(first)
        next(second)
        first.close()  # not in the order of nesting
        assert gc.threshold() != before
        second.close()
        assert gc.threshold() == before
    finally:
        memory.tidy.wanted = wanted
