"""A read-only file system through which MicroPython imports the library. It is this module, mounted.

It does two things that plain files cannot:

- `id3 deploy` puts the layers in one archive, as each file would take whole 4 KB blocks of flash and each
  folder two more. Their modules are read from there in place, and inflated if need be.
- Where machine code would go wrong, a module's kernels come as bytecode, which gives the same results.
"""

import builtins
import os
import sys

import vfs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ROOT = "/.id3"
_FILE = (0x8000, 0, 0, 0, 0, 0, 0, 0, 0, 0)
_FOLDER = (0x4000, 0, 0, 0, 0, 0, 0, 0, 0, 0)

_package: "Any" = sys.modules["id3"]
_home = _package.__path__
_suffix = ".mpy" if __file__.endswith(".mpy") else ".py"
_folders = ["/"]


def has_room(size: int) -> bool:
    """Whether `size` bytes of machine code can be loaded. An ESP32's heap grows into the RAM for it."""
    if sys.platform != "esp32":
        return True
    esp32 = __import__("esp32")
    try:
        _ballast = bytearray(size + 8192)  # if the import will grow the heap, let that be now
    except MemoryError:
        return False
    return max(region[2] for region in esp32.idf_heap_info(esp32.HEAP_EXEC)) > size


def array_at(address: int, bits: int) -> "Any":
    """The array that machine code passed to a kernel in bytecode. As there, its length is unknown."""
    uctypes = __import__("uctypes")
    return uctypes.struct(address, (uctypes.ARRAY, getattr(uctypes, "UINT%d" % bits) | 0xFFFFFF))


def _plain_file(path: str) -> "Any":
    try:
        return builtins.open(_home + path, "rb")
    except OSError as error:
        raise error if error.errno != 2 else ImportError("no module in " + _home + path)  # ENOENT


if _suffix == ".mpy":
    from deflate import ZLIB, DeflateIO

    _needed = True

    def open(path: str, _mode: str) -> "Any":
        """The archive, wound to the module's start. A .mpy file says itself where it ends."""
        archive = _plain_file("/layers.bin")
        index = archive.read(int.from_bytes(archive.read(2), "little"))
        at = index.find(("\n%s " % path).encode())
        if at < 0:
            archive.close()
            return _plain_file(path)
        # Some modules come again as bytecode, for when there is no room for their machine code.
        start, spare, code_size = map(int, index[at : index.find(b"\n", at + 1)].split()[1:])
        archive.seek(spare if code_size and not has_room(code_size) else start, 1)
        stored = archive.read(1) == b"M"
        archive.seek(-1, 1)
        return archive if stored else DeflateIO(archive, ZLIB, 0, True)

else:
    # Source is compiled by the firmware. Before 1.28 its viper silently miscompiles for every processor
    # but a PC's, which are architectures 1 and 2; architecture 0 has no viper.
    _architecture = getattr(sys.implementation, "_mpy", 0) >> 10 & 15
    _faulty = not _architecture or (_architecture > 2 and sys.implementation.version < (1, 28))
    _needed = (_faulty or sys.platform == "esp32") and not _home.startswith(".frozen")
    if _needed:
        from .bytecode import Rewritten

        _folders += ["/" + entry[0] for entry in os.ilistdir(_home) if entry[1] == _FOLDER[0]]

    def open(path: str, _mode: str) -> "Any":
        file = _plain_file(path)
        return Rewritten(file) if _faulty or not has_room(os.stat(_home + path)[6]) else file


def stat(path: str) -> tuple:
    """Answer by name alone: `import` would take any error here, even a MemoryError, for a missing module."""
    if path.endswith(_suffix):
        return _FILE
    if path in _folders:
        return _FOLDER
    raise OSError(2)  # ENOENT


def ilistdir(_path: str) -> "Any":
    return iter(())


def mount(*_: object) -> None:
    pass


umount = mount

if _needed:
    if not _home.startswith("/"):  # the program may change folder before its next import
        _home = os.getcwd().rstrip("/") + "/" + _home
    try:
        vfs.umount(ROOT)  # left by an import that was interrupted
    except OSError:
        pass
    vfs.mount(sys.modules[__name__], ROOT)
    _package.__path__ = ROOT
