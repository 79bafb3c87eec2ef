"""Moves files between the host and a board, and keeps the scratch folder."""

import binascii
import hashlib
import io
import os
import sys

import deflate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def mode(path: str) -> int:
    """0x4000 for a folder, 0x8000 for a file, 0 for nothing."""
    try:
        return os.stat(path)[0] & 0xC000
    except OSError:
        return 0


def remove(path: str) -> None:
    """Remove a file, or a folder with all it holds, if it is there."""
    pending = [path] if mode(path) else []
    while pending:
        path = pending[-1]
        if mode(path) != 0x4000:
            os.remove(pending.pop())
        elif names := os.listdir(path):
            pending.extend(path + "/" + name for name in names)
        else:
            os.rmdir(pending.pop())


def _open_scratch(scratch: str) -> None:
    if not mode(scratch):
        os.mkdir(scratch)
    if scratch not in sys.path:
        sys.path[:] = [scratch] + [folder or os.getcwd() for folder in sys.path]  # "" is about to move
        os.chdir(scratch)


def enter(scratch: str, keep: bool) -> None:
    """Work in the scratch folder, emptied of what an interrupted run left unless `keep`."""
    if not keep:
        remove(scratch)
    try:
        _open_scratch(scratch)
    except OSError:
        pass  # a full board can still be read; writing will say what is wrong


def leave(scratch: str) -> None:
    os.chdir("/")
    remove(scratch)


def move(source: str, path: str) -> None:
    """Rename a file, making the folders above its new place."""
    end = path.find("/", 1)
    while end > 0:
        if not mode(path[:end]):
            os.mkdir(path[:end])
        end = path.find("/", end + 1)
    os.rename(source, path)


def receive(scratch: str, path: str, emit: "Callable") -> None:
    """Write the deflated pieces that the host supplies. The file appears whole or not at all."""
    _open_scratch(scratch)
    if mode(path) == 0x4000:
        raise OSError(21)  # EISDIR
    part = scratch + "/.part"
    block = memoryview(bytearray(512))
    try:
        with open(part, "wb") as file:
            while piece := emit(None):
                stream = deflate.DeflateIO(io.BytesIO(piece))
                while size := stream.readinto(block):
                    file.write(block[:size])
                del piece, stream  # make room for the next
        move(part, path)
    finally:
        remove(part)


def send(path: str, emit: "Callable") -> None:
    """Give the host a file's size, then its contents in base 64."""
    with open(path, "rb") as file:
        emit(os.stat(path)[6])
        while block := file.read(1024):
            emit(binascii.b2a_base64(block))


def names(folder: str) -> list:
    """What a folder holds, with "/" after each folder's name; nothing if it is absent."""
    if mode(folder) != 0x4000:
        return []
    return [entry[0] + "/" * (entry[1] == 0x4000) for entry in os.ilistdir(folder)]


def walk(folder: str) -> list:
    """As `names`, with what each folder within holds too."""
    found = names(folder)
    for name in found:  # which grows meanwhile
        if name.endswith("/"):
            found.extend(name + inner for inner in names(folder + "/" + name[:-1]))
    return found


def free(folder: str) -> int:
    """The bytes of flash that are unused."""
    sizes = os.statvfs(folder)
    return sizes[0] * sizes[3] if 0 <= sizes[3] <= sizes[2] else 0  # littlefs may count a block twice


def digests(folder: str, wanted: list) -> list:
    """The start of each named file's SHA-256, or None where there is no such file."""
    block = memoryview(bytearray(512))
    found: list = []
    for name in wanted:
        digest = None
        if mode(folder + "/" + name) == 0x8000:
            hasher = hashlib.sha256()
            with open(folder + "/" + name, "rb") as file:
                while size := file.readinto(block):
                    hasher.update(block[:size])
            digest = binascii.hexlify(hasher.digest()[:8]).decode()
        found.append(digest)
    return found
