"""Failures that the command reports as one sentence."""


class Failure(Exception):
    """Something the user can put right; the message says how."""

    exit_code = 1
