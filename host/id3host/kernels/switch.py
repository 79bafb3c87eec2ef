"""Decides, at a kernel's first call, between its machine code and its plain Python."""

import builtins
from collections.abc import Callable
from types import FunctionType
from typing import Any

from id3host.kernels import POINTER_BITS, kernels, store

Hooks = tuple[Any, ...]  # the kernels that a kernel is given as arguments

_BUILT_IN = (int, range, *POINTER_BITS)


def parameters(kernel: FunctionType) -> list[Any]:
    """Return each parameter's annotation; None marks a hook."""
    code = kernels[kernel].__code__
    return [kernel.__annotations__.get(name) for name in code.co_varnames[: code.co_argcount]]


def names_used(kernel: FunctionType) -> dict[str, Any]:
    """Return what a kernel's global names stand for. An attribute's name stands for None."""
    scope = vars(builtins) | kernel.__globals__
    return {name: scope.get(name) for name in kernels[kernel].__code__.co_names}


def is_kernel(value: Any) -> bool:
    return isinstance(value, FunctionType) and value in kernels


def describe(kernel: FunctionType, hooks: Hooks) -> str | None:
    """Spell out all that decides what a call does, or return None if it might touch an object."""
    reached = [kernel, *hooks]
    parts: list[Any] = []
    for each in reached:  # which grows
        if not is_kernel(each) or any(kind not in (None, *_BUILT_IN) for kind in parameters(each)):
            return None
        code = kernels[each].__code__
        parts += [code.co_code, code.co_consts, [kind and kind.__name__ for kind in parameters(each)]]
        for value in names_used(each).values():
            if isinstance(value, int):
                parts.append(value)
            elif is_kernel(value):
                if value not in reached:
                    reached.append(value)
                parts.append(f"kernel {reached.index(value)}")
            elif any(value is known for known in _BUILT_IN):
                parts.append(value.__name__)
            else:
                return None
    return repr(parts)


def _forward(*arguments: Any, run: Callable[..., Any]) -> Any:
    return run(*arguments)


class Switch:
    """Takes over the body of a kernel, since other modules already hold the function itself."""

    def __init__(self, kernel: FunctionType, may_compile: bool) -> None:
        self.kernel = kernel
        self.may_compile = may_compile
        self.hook_places = [place for place, kind in enumerate(parameters(kernel)) if kind is None]
        self.chosen: dict[Hooks, Callable[..., Any]] = {}

    def install(self) -> None:
        self.kernel.__kwdefaults__ = {"run": self._call_with_hooks if self.hook_places else self._first_call}
        self.kernel.__code__ = _forward.__code__

    def _first_call(self, *arguments: Any) -> Any:
        run = self._choose(())
        if isinstance(run, FunctionType):
            self.kernel.__code__ = run.__code__
        else:
            self.kernel.__kwdefaults__ = {"run": run}
        return run(*arguments)

    def _call_with_hooks(self, *arguments: Any) -> Any:
        hooks = tuple([arguments[place] for place in self.hook_places])
        try:
            run = self.chosen[hooks]
        except (KeyError, TypeError):  # an object that is no kernel may have no hash
            if all(map(is_kernel, hooks)):
                run = self.chosen[hooks] = self._choose(hooks)
            else:
                run = kernels[self.kernel]
        return run(*arguments)

    def _choose(self, hooks: Hooks) -> Callable[..., Any]:
        description = describe(self.kernel, hooks)
        if description is None:
            return kernels[self.kernel]

        def build(symbol: str) -> bytes | None:
            from id3host.kernels.compiler import compile_kernel

            return compile_kernel(self.kernel, hooks, symbol)

        try:
            native = store.fetch(self.kernel.__name__, description, build if self.may_compile else None)
        except ImportError:  # numba has no wheel for this computer
            native = None
        return native or kernels[self.kernel]
