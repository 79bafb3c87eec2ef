"""Temporary files that leave nothing behind."""

import os

from ..viper import const, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

_PREFIX = ".id3-scratch-"
_in_use: "set[str]" = set()


class Scratch:
    """A file in the current directory, written once from start to end and then read.

    littlefs and POSIX let an open file lose its name, after which no reset or crash can leave it
    behind. FAT and Windows do not: there the name goes on `close`, or when the next one is made.
    """

    name = path = ""

    def __init__(self) -> None:
        self.size = 0
        # A board always starts from the same name, and so writes over whatever a reset left.
        prefix = _PREFIX + ("%d-%x-" % (os.getpid(), id(self)) if hasattr(os, "getpid") else "")
        number = 0
        while prefix + str(number) in _in_use:
            number += 1
        name = prefix + str(number)
        try:
            self.file: Any = open(name, "w+b")
        except OSError as error:
            raise self._explained(error)
        try:
            os.stat(name.upper())  # the file systems that ignore case are the ones that cannot
        except OSError:
            os.remove(name)
        else:
            _in_use.add(name)
            self.name = name
            self.path = os.getcwd().rstrip("/") + "/" + name

    def write(self, data: "Any") -> None:
        try:
            if self.file.write(data) != len(data):  # FAT reports a full disk this way
                raise OSError(28)
        except OSError as error:
            raise self._explained(error)
        self.size += len(data)

    def seek(self, position: int) -> None:
        try:
            self.file.seek(position)  # writes what was still buffered
        except OSError as error:
            raise self._explained(error)

    def readinto(self, buffer: "Any") -> int:
        return self.file.readinto(buffer)

    def close(self) -> None:
        try:
            self.file.close()
        except (OSError, AttributeError):  # nothing in it is wanted, or it never opened
            pass
        if self.path:
            try:
                os.remove(self.path)
            except OSError:  # already gone
                pass
        _in_use.discard(self.name)
        self.name = self.path = ""

    __del__ = close

    def _explained(self, error: OSError) -> OSError:
        cause = "the disk is full" if error.args[0] == 28 else "the current directory cannot be written"
        return OSError(
            error.args[0],
            "the table does not fit in RAM and %s, after %d bytes of scratch file" % (cause, self.size),
        )


class Arrays:
    """Stands in for a list of arrays of words, and Nones, reading each from a scratch file when asked."""

    def __init__(self, arrays: "list[Any]") -> None:
        self.file, self.places = Scratch(), words(0)  # start, then length + 1 or 0 for None
        for keys in arrays:
            self.append(keys)

    def append(self, keys: "Any") -> None:
        """Not once any has been read."""
        self.places.append(self.file.size)
        self.places.append(0 if keys is None else len(keys) + 1)
        if keys:
            self.file.write(bytes(keys))

    def __getitem__(self, index: int) -> "Any":
        if not self.places[2 * index + 1]:
            return None
        keys = words(self.places[2 * index + 1] - 1)
        self.file.seek(self.places[2 * index])
        self.file.readinto(keys)
        return keys

    def close(self) -> None:
        self.file.close()
