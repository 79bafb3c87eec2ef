"""Keeps compiled kernels in the user's cache folder, and loads them as built-in functions.

numba's own cache needs numba to read it, which takes a second to start, and misses a change in a
function that is called from another file. These are object files, which llvmlite alone can load.
"""

import contextlib
import ctypes
import functools
import hashlib
import os
import platform
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

# All that compiled code may call in the interpreter.
PYTHON_API = (
    "PyBuffer_Release",
    "PyErr_BadArgument",
    "PyErr_Occurred",
    "PyEval_RestoreThread",
    "PyEval_SaveThread",
    "PyLong_AsLongLong",
    "PyLong_FromLongLong",
    "PyObject_CheckBuffer",
    "PyObject_GetBuffer",
    "PyObject_IsTrue",
    "Py_BuildValue",
)
_METH_FASTCALL = 0x80
_SEAL_SIZE = hashlib.sha256().digest_size

_lock = threading.Lock()
_loaded: dict[str, tuple[Callable[..., Any], "_MethodDef"]] = {}  # a built-in only borrows its definition


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def folder() -> Path:
    import platformdirs

    return Path(os.environ.get("ID3_KERNELS") or platformdirs.user_cache_path("id3") / "kernels")


def fetch(
    name: str, description: str, build: Callable[[str], bytes | None] | None
) -> Callable[..., Any] | None:
    """Return the kernel that `description` spells out. `build` makes its object code, given a symbol."""
    symbol = "id3_" + hashlib.sha256(_toolchain() + description.encode()).hexdigest()[:32]
    with _lock:
        if symbol not in _loaded:
            path = folder() / f"{symbol}.o"
            code = _read(path)
            if not code and build and (code := build(symbol)):
                _write(path, code)
            if not code:
                return None
            _loaded[symbol] = _load(code, symbol, name)
        return _loaded[symbol][0]


@functools.cache
def _toolchain() -> bytes:
    computer = f"{sys.implementation.cache_tag} {sys.platform} {platform.machine()} {sys.maxsize}"
    return computer.encode() + Path(__file__).with_name("compiler.py").read_bytes()


def _read(path: Path) -> bytes | None:
    try:
        sealed = path.read_bytes()
    except OSError:
        return None
    code, seal = sealed[:-_SEAL_SIZE], sealed[-_SEAL_SIZE:]
    return code if hashlib.sha256(code).digest() == seal else None


def _write(path: Path, code: bytes) -> None:
    """The seal exposes a file that is damaged or half written. With nowhere to write, each run compiles."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(code + hashlib.sha256(code).digest())


def target_machine() -> Any:
    """Any processor of this family will do, so that computers can share a home folder."""
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_triple(binding.get_process_triple()).create_target_machine(opt=3, jit=True)


@functools.cache
def _engine() -> Any:
    from llvmlite import binding

    for name in PYTHON_API:
        binding.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
    return engine


def _load(code: bytes, symbol: str, name: str) -> tuple[Callable[..., Any], _MethodDef]:
    from llvmlite import binding

    engine = _engine()
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    definition = _MethodDef(name.encode(), engine.get_function_address(symbol), _METH_FASTCALL)
    new_function = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)
    return new_function(("PyCFunction_NewEx", ctypes.pythonapi))(ctypes.byref(definition), 0, 0), definition
