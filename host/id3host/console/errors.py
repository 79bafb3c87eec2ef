"""Failures that the command reports as one sentence."""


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
