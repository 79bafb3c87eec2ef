"""Has numba compile a kernel, unchanged, to object code that needs nothing of numba to run.

Every number is an int64, which holds whatever a board's words do, and a pointer is a bare address.
"""

import functools
import logging
import operator
from types import FunctionType
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from id3host.kernels import POINTER_BITS, kernels
from id3host.kernels.store import PYTHON_API, target_machine
from id3host.kernels.switch import Hooks, is_kernel, names_used, parameters

_log = logging.getLogger("id3")

_OPTIONS = {
    "nopython": True,
    "boundscheck": False,
    "error_model": "numpy",  # raises nothing
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_INT = ir.IntType(32)
_WORD = ir.IntType(64)
_OBJECT = ir.IntType(8).as_pointer()
_BUFFER = ir.ArrayType(_OBJECT, 12)  # room for a Py_buffer, whose first field is the address


class Pointer(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"ptr{bits}")


@register_model(Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: Pointer) -> None:
        super().__init__(manager, pointer, ir.IntType(pointer.bits).as_pointer())


@type_callable(operator.getitem)
def _type_load(context: Any) -> Any:
    return lambda pointer, index: types.int64(pointer, types.int64) if isinstance(pointer, Pointer) else None


@type_callable(operator.setitem)
def _type_store(context: Any) -> Any:
    return lambda pointer, index, value: (
        types.none(pointer, types.int64, types.int64) if isinstance(pointer, Pointer) else None
    )


@lower_builtin(operator.getitem, Pointer, types.int64)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, index = arguments
    return builder.zext(builder.load(builder.gep(pointer, [index]), align=1), _WORD)


@lower_builtin(operator.setitem, Pointer, types.int64, types.int64)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    pointer, index, value = arguments
    item = builder.trunc(value, ir.IntType(signature.args[0].bits))
    builder.store(item, builder.gep(pointer, [index]), align=1)


def _widen(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer | types.Boolean) else kind


@intrinsic
def _cast(context: Any, value: Any) -> Any:
    """Stands for all of viper's casts, which change no value in plain Python either."""
    return _widen(value)(_widen(value)), lambda context, builder, signature, arguments: arguments[0]


class _Dispatcher(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile a kernel again for each constant that it is called with."""
        return super().get_call_template(tuple(map(_widen, args)), kws)


@functools.cache
def _dispatcher(kernel: FunctionType) -> _Dispatcher:
    scope: dict[str, Any] = {"__name__": kernel.__module__}
    for name, value in names_used(kernel).items():
        is_cast = value is int or value in POINTER_BITS
        scope[name] = _dispatcher(value) if is_kernel(value) else _cast if is_cast else value
    return _Dispatcher(FunctionType(kernels[kernel].__code__, scope), targetoptions=dict(_OPTIONS))


@functools.cache
def _announce() -> None:
    _log.warning("Compiling for large tables. This is done once, and takes up to a minute.")


def compile_kernel(kernel: FunctionType, hooks: Hooks, symbol: str) -> bytes | None:
    """Return object code in which `symbol` is the kernel as a METH_FASTCALL function."""
    _announce()
    hook_types = (types.Dispatcher(_dispatcher(hook)) for hook in hooks)
    signature = tuple(
        next(hook_types) if kind is None else types.int64 if kind is int else Pointer(POINTER_BITS[kind])
        for kind in parameters(kernel)
    )
    try:
        dispatcher = _dispatcher(kernel)
        dispatcher.compile(signature)
        return _link(dispatcher.overloads[signature], symbol)
    except NumbaError as error:
        _log.warning("%s runs slowly, since numba cannot compile it: %s", kernel.__name__, error)
        return None


def _link(compiled: Any, symbol: str) -> bytes:
    module = binding.parse_assembly(compiled.library.get_llvm_str())
    module.link_in(binding.parse_assembly(str(_entry(compiled, symbol))))
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol and not value.name.startswith("llvm."):
            value.linkage = "internal"
    machine = target_machine()
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    for function in module.functions:  # LLVM ends the process over a symbol that it cannot find
        if function.is_declaration and function.name not in PYTHON_API and "llvm." not in function.name:
            raise NumbaError(f"it needs {function.name}")
    return machine.emit_object(module)


def _entry(compiled: Any, symbol: str) -> ir.Module:
    """Unpack Python's arguments, call the kernel without the GIL, and pack its result."""
    context, signature = compiled.target_context, compiled.signature
    if _widen(signature.return_type) not in (types.int64, types.none):
        raise NumbaError(f"it returns {signature.return_type}")
    module = context.create_module(symbol)
    entry = ir.Function(module, ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT.as_pointer(), _WORD]), symbol)
    builder = ir.IRBuilder(entry.append_basic_block())
    _, objects, count = entry.args

    def call(returns: Any, name: str, *arguments: Any) -> Any:
        kind = ir.FunctionType(returns, [argument.type for argument in arguments])
        return builder.call(cgutils.get_or_insert_function(module, kind, name), arguments)

    with builder.if_then(builder.icmp_signed("!=", count, _WORD(len(signature.args)))):
        call(_INT, "PyErr_BadArgument")
        builder.ret(_OBJECT(None))

    values, buffers = [], []
    for place, kind in enumerate(signature.args):
        given = builder.load(builder.gep(objects, [_WORD(place)]))
        if isinstance(kind, Pointer):
            buffer = builder.bitcast(cgutils.alloca_once(builder, _BUFFER), _OBJECT.as_pointer())
            buffers.append(buffer)
            # As in viper, None or 0 may stand for a pointer that the call will not follow.
            wanted = cgutils.alloca_once_value(builder, call(_INT, "PyObject_CheckBuffer", given))
            with builder.if_then(cgutils.is_null(builder, builder.load(wanted))):
                builder.store(call(_INT, "PyObject_IsTrue", given), wanted)
            with builder.if_then(cgutils.is_not_null(builder, builder.load(wanted))):
                call(_INT, "PyObject_GetBuffer", given, buffer, _INT(0))
            values.append(builder.bitcast(builder.load(buffer), context.get_value_type(kind)))
        elif kind == types.int64:
            values.append(call(_WORD, "PyLong_AsLongLong", given))
        else:  # a hook, which is compiled in
            values.append(context.get_constant_null(kind))

    result = cgutils.alloca_once(builder, _OBJECT)
    with builder.if_then(cgutils.is_null(builder, call(_OBJECT, "PyErr_Occurred"))):
        kernel = context.declare_function(module, compiled.fndesc)
        thread = call(_OBJECT, "PyEval_SaveThread")
        _, value = context.call_conv.call_function(
            builder, kernel, signature.return_type, signature.args, values
        )
        call(ir.VoidType(), "PyEval_RestoreThread", thread)
        if signature.return_type == types.none:
            builder.store(call(_OBJECT, "Py_BuildValue", context.insert_const_string(module, "")), result)
        else:
            value = context.cast(builder, value, signature.return_type, types.int64)
            builder.store(call(_OBJECT, "PyLong_FromLongLong", value), result)
    for buffer in buffers:
        call(ir.VoidType(), "PyBuffer_Release", buffer)
    builder.ret(builder.load(result))
    return module
