"""Rewrites source so that its kernels compile to bytecode: on a board as it imports, and in `id3 deploy`."""

import io

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator

# Machine code that calls such a kernel passes addresses for its arrays.
_FROM_ADDRESS = "{0} = __import__('id3').importer.array_at({0}, {1}) if type({0}) is int else {0}"


def rewrite(lines: "Iterable[bytes]") -> "Iterator[bytes]":
    """Drop each viper decorator, and begin its function with a line that accepts addresses."""
    signature = indent = None
    for line in lines:
        if line.strip().startswith(b"@micropython.viper"):
            signature, indent = "", line[: line.find(b"@")] + b"    "
            continue
        yield line
        if indent and signature is not None:
            signature += line.decode().split("#")[0].strip()
            if signature.endswith(":"):
                parameters = [
                    part.split(": ptr") for part in signature.split("(")[1].split(")")[0].split(",")
                ]
                steps = [_FROM_ADDRESS.format(part[0].strip(), part[1]) for part in parameters if part[1:]]
                yield indent + "; ".join(steps).encode() + b"\n"
                signature = None


class Rewritten(io.IOBase):
    """A source file, as `import` reads it."""

    def __init__(self, file: "Any") -> None:
        self.file, self.lines_left, self.held = file, rewrite(file), b""

    def readinto(self, buffer: "Any") -> int:
        for line in self.lines_left if len(self.held) < len(buffer) else ():
            self.held += line
            if len(self.held) >= len(buffer):
                break
        size = min(len(buffer), len(self.held))
        buffer[:size], self.held = self.held[:size], self.held[size:]
        return size

    def ioctl(self, request: int, _argument: int) -> int:
        if request == 4:  # close
            self.file.close()
        return 0
