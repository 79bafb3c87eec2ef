"""Turns device code into what a given board can load."""

import ast
import base64
import re
import subprocess
import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import mpy_cross

from id3host import shipped
from id3host.console.errors import Failure

BUILDS = ("best", "bytecode", "source")

_MPY_VERSION = (6, 3)  # what the pinned mpy-cross writes
# In the order of sys.implementation._mpy's architecture field.
_ARCHITECTURES = (
    None, "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp",
    "xtensa", "xtensawin", "rv32imc",
)  # fmt: skip
_NATIVE_DECORATOR = re.compile(r"^[ \t]*@micropython\.(viper|native)\b.*$", re.MULTILINE)
_WINDOW_BITS = 11  # the board sets aside 2 KB to inflate


@dataclass(frozen=True)
class Target:
    """A way to build: `architecture` is None for no native code, and `compiled` is False for source."""

    architecture: str | None
    compiled: bool = True

    @classmethod
    def of(cls, mpy: int) -> "Target":
        """The best build for firmware that reports this sys.implementation._mpy."""
        architecture = dict(enumerate(_ARCHITECTURES)).get(mpy >> 10 & 15)
        version, revision = mpy & 255, mpy >> 8 & 3
        # The revision matters to native code alone.
        return cls(
            architecture, version == _MPY_VERSION[0] and (not architecture or revision == _MPY_VERSION[1])
        )

    def limited_to(self, build: str) -> "Target":
        """This target, changed as one of BUILDS asks."""
        if build == "bytecode":
            return replace(self, architecture=None)
        return replace(self, compiled=False) if build == "source" else self

    def __str__(self) -> str:
        return (self.architecture or "bytecode") if self.compiled else "source"


def build(path: Path, target: Target, debug: bool = False) -> tuple[str, bytes]:
    """A module's file name and contents."""
    name = path.stem + ".mpy" if target.compiled else path.name
    return name, compile_source(path.read_text(encoding="utf-8"), path.name, target, debug)


def compile_source(source: str, name: str, target: Target, debug: bool = False) -> bytes:
    """`debug` keeps asserts and line numbers, which cost heap."""
    if not target.architecture:
        source = _NATIVE_DECORATOR.sub("", source)
    if not target.compiled:
        return source.encode()
    options = ["-s", name] if debug else ["-s", name.removesuffix(".py"), "-O3"]
    options += ["-X", f"heapsize={(2 << 20) + 32 * len(source)}"]  # 2 MB alone cannot hold a large model
    if target.architecture:
        options.append(f"-march={target.architecture}")
    with TemporaryDirectory() as folder:  # files, since Windows would alter binary data in a pipe
        given, made = Path(folder, name), Path(folder, "made.mpy")
        given.write_bytes(source.encode())
        compiler = mpy_cross.run(*options, "-o", made, given, stderr=subprocess.PIPE, text=True)
        complaint = " ".join(compiler.communicate()[1].split())
        if compiler.returncode:
            raise Failure(f"{name} does not compile for {target}: {complaint}")
        return made.read_bytes()


def deflate(data: bytes, window_bits: int = _WINDOW_BITS) -> bytes:
    packer = zlib.compressobj(9, wbits=window_bits)
    return packer.compress(data) + packer.flush()


class _Trim(ast.NodeTransformer):
    """Drops what only readers and type checkers need."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_If(self, node: ast.If) -> ast.AST:
        return ast.Pass() if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)


@cache
def agent_source(name: str) -> bytes:
    """An agent module without its comments, since it crosses the link for every command."""
    tree = ast.parse((shipped.AGENT / f"{name}.py").read_text(encoding="utf-8"))
    return ast.unparse(_Trim().visit(tree)).encode()


def packed_agent(name: str) -> tuple[bytes, int]:
    """The arguments with which device/agent/loader.py loads an agent module."""
    packed = base64.b64encode(deflate(agent_source(name)))
    return packed, zlib.crc32(packed)
