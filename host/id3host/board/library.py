"""The library as files for a board: what device/id3/importer.py reads."""

import ast
import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from id3 import bytecode
from id3host import shipped
from id3host.board.build import Target, build, compile_source, deflate

ARCHIVE = "layers.bin"
RECORD = "installed.txt"  # lists the others. It is written last, so it also says that they gave right answers
# The ESP32 family's. Its heap may take the RAM that machine code needs, so kernels come as bytecode too.
_WITH_SPARES = ("xtensawin", "rv32imc")
_CODE_OVERHEAD = 512  # bytes that the firmware may add to a module's machine code
# What every job or a predictor waits for is stored as it is. The rest is deflated, to two thirds of its size,
# and a Pico takes 4 ms a KB longer to import it.
_STORED = re.compile(r"base/(errors|memory|steps)|model/(predictor|sums)")
_WINDOW_BITS = 10
# Stands in for a layer's folder.
_LAYER = "from id3.importer import ROOT\n__path__ = ROOT + {!r}\ndel ROOT\n"


def digest(data: bytes) -> str:
    """As the agent's `files.digests`. No CRC will do: all models have the same, as each ends in its own."""
    return hashlib.sha256(data).hexdigest()[:16]


class Library:
    """The library as built for one target. Nothing is compiled until `files` is called."""

    def __init__(self, target: Target) -> None:
        self._target = target
        paths = sorted(shipped.LIBRARY.rglob("*.py"))
        self.sources = {path.relative_to(shipped.LIBRARY).as_posix(): path for path in paths}
        # What a board that only predicts imports is at the top, and stays in plain files.
        self._plain = {
            name.removesuffix(".py").removesuffix("/__init__") + ".mpy": path
            for name, path in self.sources.items()
            if "/" not in name.removesuffix("/__init__.py") and name != "bytecode.py"
        }
        self.names = [*self._plain, ARCHIVE] if target.compiled else list(self.sources)
        builders = [Path(__file__), Path(__file__).with_name("build.py")]
        self._fingerprint = digest(
            b"\0".join([repr(target).encode(), *map(Path.read_bytes, builders + paths)])
        )

    def files(self) -> dict[str, bytes]:
        if not self._target.compiled:
            return {name: build(path, self._target)[1] for name, path in self.sources.items()}
        with ThreadPoolExecutor() as pool:
            plain = pool.map(self._compile, self._plain.values())
            return dict(zip(self.names, [*plain, self._archive(pool)], strict=True))

    def record(self, digests: Sequence[str | None]) -> bytes:
        """The record of an install. Rebuilt from a board's files, it matches only if they are current."""
        whole = digest(repr([self._fingerprint, *digests]).encode())
        return "\n".join([*self.names, f"# {whole}\n"]).encode()

    def _compile(self, path: Path) -> bytes:
        source = path.read_text(encoding="utf-8")
        if path.name == "__init__.py" and path.parent != shipped.LIBRARY:
            source = _LAYER.format("/" + path.parent.name) + source
        return compile_source(source, path.name, self._target)

    def _archive(self, pool: ThreadPoolExecutor) -> bytes:
        """The index's length, the index, then the modules.

        A line of the index has a path, the starts of the module and its spare, and its machine code's size.
        A module begins with "M", as does any .mpy file, unless it is deflated.
        """
        hollows = dict.fromkeys(self.sources, "")
        if self._target.architecture in _WITH_SPARES:
            hollows = {name: _hollow(path) for name, path in self.sources.items()}
        packed = [
            name
            for name, path in self.sources.items()
            if hollows[name] or ("/" in name and path not in self._plain.values())
        ]
        members = pool.map(lambda name: self._member(self.sources[name], hollows[name]), packed)
        index, body = "\n", b""
        for name, (module, spare, size) in zip(packed, members, strict=True):
            if not _STORED.match(name):
                module = deflate(module, _WINDOW_BITS)
            spare = spare and deflate(spare, _WINDOW_BITS)
            index += f"/{name[:-2]}mpy {len(body)} {len(body) + len(module) if spare else 0} {size}\n"
            body += module + spare
        return len(index).to_bytes(2, "little") + index.encode() + body

    def _member(self, path: Path, hollow: str) -> tuple[bytes, bytes, int]:
        module = self._compile(path)
        if not hollow:
            return module, b"", 0
        plain = replace(self._target, architecture=None)
        spare = b"".join(bytecode.rewrite(path.read_bytes().splitlines(keepends=True))).decode()
        size = len(module) - len(compile_source(hollow, path.name, plain)) + _CODE_OVERHEAD
        return module, compile_source(spare, path.name, plain), size


def _hollow(path: Path) -> str:
    """A module's source with its kernels emptied, by which to measure them; nothing if it has none."""
    module = ast.parse(path.read_bytes())
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    kernels = [each for each in functions if "micropython.viper" in map(ast.unparse, each.decorator_list)]
    for kernel in kernels:
        kernel.body = [ast.Pass()]
    return ast.unparse(module) if kernels else ""
