"""Failures that the command reports as one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from id3.base import errors


class Failure(Exception):
    """Something the user can put right; the message says how."""

    exit_code = 1


def explain(error: BaseException) -> str:
    """The cause of an expected failure, on one line."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError) and not error.args:
        return "the computer ran out of memory"
    return " ".join(str(error).splitlines())


@contextmanager
def naming_flags() -> Iterator[None]:
    """Have the library's messages and notes name options as the command's user types them."""
    before, errors.as_flags = errors.as_flags, True
    try:
        yield
    finally:
        errors.as_flags = before
