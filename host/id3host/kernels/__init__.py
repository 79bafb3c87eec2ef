"""Runs the library's kernels as machine code on a PC, once a process has work enough to repay it.

`id3.viper` takes these names in place of its own on CPython. Until `expect` has heard of enough work,
a kernel is the plain function, and nothing more is imported.
"""

import os
from collections.abc import Callable
from types import FunctionType
from typing import Any

# In cells, which plain Python takes about 10 microseconds over.
_WORTH_LOADING = 20_000
_WORTH_COMPILING = 1_000_000

kernels: dict[FunctionType, FunctionType] = {}  # the function that callers hold: a copy that stays plain
_expected = 0


def ptr8(buffer: Any) -> Any:
    return buffer


def ptr16(buffer: Any) -> Any:
    return buffer


def ptr32(buffer: Any) -> Any:
    return buffer


POINTER_BITS: dict[Callable[[Any], Any], int] = {ptr8: 8, ptr16: 16, ptr32: 32}


class micropython:
    @staticmethod
    def viper(function: Any) -> Any:
        if function.__qualname__ == function.__name__:  # neither a method nor a closure
            plain = kernels[function] = FunctionType(function.__code__, function.__globals__)
            plain.__annotations__ = function.__annotations__
            _hand_over([function])
        return function


def expect(cells: int) -> None:
    """Note that a job is about to handle `cells` cells. Small jobs add up."""
    global _expected
    before = _expected
    _expected += cells
    if before < _WORTH_LOADING <= _expected or before < _WORTH_COMPILING <= _expected:
        _hand_over(list(kernels))


def _worth() -> tuple[bool, bool]:
    """Tell whether to load compiled kernels, and whether to compile those that are lacking."""
    setting = os.environ.get("ID3_NUMBA")
    if setting in ("0", "1"):
        return setting == "1", setting == "1"
    return _expected >= _WORTH_LOADING, _expected >= _WORTH_COMPILING


def _hand_over(functions: list[FunctionType]) -> None:
    may_load, may_compile = _worth()
    if may_load:
        from id3host.kernels.switch import Switch

        for function in functions:
            Switch(function, may_compile).install()
