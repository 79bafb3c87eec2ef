"""The library as files for a board: what device/id3/importer.py reads."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from id3host import shipped
from id3host.board.build import Target, build, compile_source, has_kernels

ARCHIVE = "layers.bin"
RECORD = "installed.txt"  # lists the others. It is written last, so it also says that they gave right answers
# The ESP32 family's. Its heap may take the RAM that machine code needs, so kernels come as bytecode too.
_WITH_SPARES = ("xtensawin", "rv32imc")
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
            if "/" not in name.removesuffix("/__init__.py")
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
        """The index's length, the index, then the modules. A line gives a path, a start and a size."""
        packed = {
            "/" + name.removesuffix("py") + "mpy": path
            for name, path in self.sources.items()
            if path not in self._plain.values() or self._needs_spare(path)
        }
        index, body = "\n", b""
        for name, (module, spare) in zip(packed, pool.map(self._with_spare, packed.values()), strict=True):
            index += f"{name} {len(body)} {len(module) if spare else 0}\n"
            body += module + spare
        return len(index).to_bytes(2, "little") + index.encode() + body

    def _needs_spare(self, path: Path) -> bool:
        return self._target.architecture in _WITH_SPARES and has_kernels(path)

    def _with_spare(self, path: Path) -> tuple[bytes, bytes]:
        spare = build(path, replace(self._target, architecture=None))[1] if self._needs_spare(path) else b""
        return self._compile(path), spare
