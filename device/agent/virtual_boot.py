"""Turns MicroPython's unix port into a board: its only files are those in a littlefs image.

Arguments: the image, and "raw" when starting in the raw REPL, where a board skips main.py.
"""

import os
import sys

import vfs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Flash:
    BLOCK = 4096

    def __init__(self, path: str) -> None:
        self.image = open(path, "r+b")
        self.blocks = self.image.seek(0, 2) // self.BLOCK

    def readblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
        self.image.seek(block * self.BLOCK + offset)
        self.image.readinto(buffer)

    def writeblocks(self, block: int, buffer: bytes, offset: int = 0) -> None:
        self.image.seek(block * self.BLOCK + offset)
        self.image.write(buffer)

    def ioctl(self, operation: int, _argument: int) -> int:
        return self.blocks if operation == 4 else self.BLOCK if operation == 5 else 0


def _end_with_parent() -> None:
    """Keep a looping program from outliving a host that was killed."""
    try:
        __import__("ffi").open(None).func("i", "prctl", "ii")(1, 9)  # PR_SET_PDEATHSIG, SIGKILL
    except (ImportError, OSError):
        pass  # not Linux


def _boot() -> list:
    _end_with_parent()
    flash = _Flash(sys.argv[1])
    littlefs: Any = vfs.VfsLfs2  # the stubs take it for a block device
    flash.image.seek(0)
    if not any(flash.image.read(2 * flash.BLOCK)):  # a new image, as opposed to a damaged one
        littlefs.mkfs(flash, progsize=256, readsize=256)
    files = littlefs(flash, progsize=256, readsize=256)
    vfs.umount("/")
    vfs.mount(files, "/")
    os.chdir("/")
    sys.path[:] = ["", ".frozen", "/lib"]
    sys.stdout.write("\x06")  # tells the relay that the host's files are out of reach
    scripts = ["boot.py"] if sys.argv[2] == "raw" else ["boot.py", "main.py"]
    return [name for name in scripts if name in os.listdir()]


for _script in _boot():
    with open(_script) as _file:
        exec(compile(_file.read(), _script, "exec"))
