"""A Learner's samples on flash. docs/format.md has the format.

Each change is one append or one atomic replacement. A record is a line of base 64 with a checksum. Its
newline comes first, so one that a power cut has torn spoils no other, and reading can start anywhere.
"""

import struct
from binascii import a2b_base64, b2a_base64, crc32

from ..base import files
from ..base.files import PENDING
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable, Generator, Iterator

# What a feature has held; 0 until a value shows.
NUMBERS = const(1)
WORDS = const(2)

# A record's first byte.
_FEATURES = const(70)  # F
_SAMPLE = const(83)  # S
_TALLY = const(84)  # T

_SIGNATURE = b"id3 samples "
_VERSION = b"1"
_SOUND = const(0x2144DF1C)  # the CRC-32 of any bytes that end with their own
_WORD = const(104)  # h: in a sample's layout, the place of a word in its text, or 0 for missing
_HEAD = "<IIHH"  # of a tally
_HEAD_END = const(13)

_ABSENT = const(-1)
_UNKNOWN = const(-2)
_BETWEEN_TALLIES = const(2048)  # bytes; bounds the work of opening
_MOST_UNDONE = const(64)


class Log:
    """`tally` is right for a file of `size` bytes. `refresh` checks that, and must come before any use."""

    def __init__(self, path: str, features: "list[str] | None") -> None:
        self.path = path
        self.features: Any = features
        self.size = _UNKNOWN
        self.checksum = 0
        self.refresh()

    def refresh(self) -> bool:
        """Catch up with a write that failed or was interrupted, or that another made; tell if any was."""
        size = files.size_of(self.path)
        if size == _ABSENT and self._finish_replacing():
            size = files.size_of(self.path)
        if size == self.size and (size == _ABSENT or self._checksum() == self.checksum):
            return False
        if size != _ABSENT:
            found = _features_in(self.path)
            if self.features not in (None, found):
                raise ValueError(
                    "%s was taught with the features %s, not %s; use those, or another name"
                    % (self.path, ", ".join(found), ", ".join(self.features))
                )
            self.features = found
        self.size = _UNKNOWN
        self.tally = Tally(len(self.features or ()))
        self.tally_at = self.tally_due = 0
        if size != _ABSENT:
            start, record = self._last(size, lambda _, record: record[0] == _TALLY)
            if record:
                self.tally.unpack(record)
                self._plan_tally(start, record)
            for offset, record in _read(self.path, start, size):
                if record[0] == _SAMPLE:
                    self.tally.add(offset, *self._sample(record))
            self.checksum = self._checksum()
        self.size = size
        return True

    def append(self, row: "list[Any]", label: "Any", cap: int) -> None:
        if self.size == _ABSENT or sum(self.tally.dropped) > 8 + (sum(self.tally.counts) >> 2):
            self.rewrite()
        tally, size, self.size = self.tally, self.size, _UNKNOWN
        data = b""
        if cap != tally.cap or size >= self.tally_due:
            tally.cap = cap
            data = self._tally_line(size)
        tally.add(size + len(data), row, label)
        self._extend(size, data + _line(_pack_sample(row, label)))

    def undo(self) -> "tuple[list[Any], Any] | None":
        tally = self.tally
        if not sum(tally.counts):
            return None
        offset, record = self._last(
            self.size,
            lambda at, record: (
                record[0] == _SAMPLE and at not in tally.undone and tally.count(self._sample(record)[1])
            ),
        )
        if not record:  # those that the tally counts are damaged
            return None
        sample = self._sample(record)
        if offset <= tally.settled or len(tally.undone) >= _MOST_UNDONE:
            self.rewrite(lambda at, _: at == offset)
        else:
            size, self.size = self.size, _UNKNOWN
            tally.take_back(offset, sample[1])
            self._extend(size, self._tally_line(size))
        return sample

    def rewrite(self, unwanted: "Callable[[int, Any], bool] | None" = None) -> None:
        """Replace the file by the samples that count, less those whose offset and label are `unwanted`."""
        lines = self._lines(unwanted)
        try:
            files.replace(self.path, lines)
        except OSError as error:
            raise files.explained(error, "write " + self.path)
        finally:
            lines.close()
            self.size = _UNKNOWN
        self.refresh()

    def _lines(self, unwanted: "Any") -> "Generator[bytes, None, None]":
        tally = Tally(len(self.features))
        data = _header(self.features)
        size = len(data)
        yield data
        for offset, record, (row, label) in self.kept():
            if not (unwanted and unwanted(offset, label)):
                tally.add(size, row, label)
                data = _line(record)
                size += len(data)
                yield data
        tally.cap = self.tally.cap
        yield _line(tally.pack())

    def kept(self) -> "Iterator[tuple[int, bytes, tuple[list[Any], Any]]]":
        """Yield (offset, record, (row, label)) for each sample that still counts, oldest first."""
        if self.size == _ABSENT:
            return
        undone, width = self.tally.undone, len(self.features)
        labels: dict[bytes, Any] = {}
        to_drop = dict(zip(self.tally.labels, self.tally.dropped))
        for offset, record in _read(self.path, 0, self.size):
            if record[0] == _SAMPLE and offset not in undone:
                sample = _unpack_sample(record, width, labels)
                if to_drop.get(class_of(sample[1])):
                    to_drop[class_of(sample[1])] -= 1
                else:
                    yield offset, record, sample

    def _sample(self, record: bytes) -> "tuple[list[Any], Any]":
        return _unpack_sample(record, len(self.features), {})

    def _last(self, size: int, wanted: "Callable[[int, bytes], object]") -> "tuple[int, bytes]":
        """Return the offset and content of the last `wanted` record, or (0, b""). Reads from the end."""
        found, start, reach = (0, b""), size, 256
        while start and not found[1]:
            start = max(0, size - reach)
            reach *= 3
            for offset, record in _read(self.path, start, size):
                if wanted(offset, record):
                    found = offset, record
        return found

    def _tally_line(self, offset: int) -> bytes:
        record = self.tally.pack()
        self._plan_tally(offset, record)
        return _line(record)

    def _plan_tally(self, offset: int, record: bytes) -> None:
        self.tally_at = offset
        self.tally_due = offset + max(_BETWEEN_TALLIES, 8 * len(record))

    def _extend(self, size: int, data: bytes) -> None:
        try:
            files.write(self.path, "ab", (data,))
        except OSError as error:
            raise files.explained(error, "add to " + self.path)
        self.checksum = self._checksum() if self.tally_at == size else crc32(data, self.checksum)
        self.size = size + len(data)

    def _checksum(self) -> int:
        """Return the CRC of all that `tally` rests on: the features, the last tally and what follows it."""
        with open(self.path, "rb") as file:
            checksum = crc32(file.read(len(_header(self.features))))
            file.seek(self.tally_at)
            while block := file.read(512):
                checksum = crc32(block, checksum)
        return checksum

    def _finish_replacing(self) -> bool:
        """After a power cut on FAT the pending file may be the only copy. Tell whether it was."""
        if files.size_of(self.path + PENDING) <= 0:
            return False
        try:
            _features_in(self.path + PENDING)
        except ValueError:  # cut short while the log was first made
            return False
        files.rename(self.path + PENDING, self.path)
        return True


class Tally:
    """What a log amounts to. It is written into the log now and then, so opening reads only the end."""

    def __init__(self, width: int) -> None:
        self.cap = 0  # 0 for none
        self.kinds = bytearray(width)
        self.settled = 0  # the offset of the last sample that showed a feature's kind
        self.labels: list[Any] = []
        # By label:
        self.counts: list[int] = []
        self.dropped: list[int] = []  # so many of its oldest samples have given way to the cap
        self.undone: list[int] = []  # the offsets of samples taken back

    def add(self, offset: int, row: "list[Any]", label: "Any") -> None:
        kinds, counts, label = self.kinds, self.counts, class_of(label)
        if not all(kinds):
            for index, value in enumerate(row):
                if not kinds[index] and kind_of(value):
                    kinds[index] = kind_of(value)
                    self.settled = offset
        if label not in self.labels:
            self.labels.append(label)
            counts.append(0)
            self.dropped.append(0)
        taught = self.labels.index(label)
        counts[taught] += 1
        for _ in range(sum(counts) - self.cap if self.cap else 0):
            largest = taught if counts[taught] == max(counts) else counts.index(max(counts))
            counts[largest] -= 1
            self.dropped[largest] += 1

    def take_back(self, offset: int, label: "Any") -> None:
        self.undone.append(offset)
        index = self.labels.index(class_of(label))
        self.counts[index] -= 1
        if not self.counts[index] and not self.dropped[index]:
            del self.labels[index], self.counts[index], self.dropped[index]

    def count(self, label: "Any") -> int:
        label = class_of(label)
        return self.counts[self.labels.index(label)] if label in self.labels else 0

    def pack(self) -> bytes:
        numbers = self.counts + self.dropped + self.undone
        head = struct.pack(_HEAD, self.cap, self.settled, len(self.labels), len(self.undone))
        labels = "\0".join([_label_text(label) for label in self.labels]).encode()
        return b"T" + head + struct.pack("<%dI" % len(numbers), *numbers) + bytes(self.kinds) + labels

    def unpack(self, record: bytes) -> None:
        self.cap, self.settled, classes, undone = struct.unpack_from(_HEAD, record, 1)
        numbers = list(struct.unpack_from("<%dI" % (2 * classes + undone), record, _HEAD_END))
        self.counts, self.dropped = numbers[:classes], numbers[classes : 2 * classes]
        self.undone = numbers[2 * classes :]
        at, width = _HEAD_END + 4 * len(numbers), len(self.kinds)
        self.kinds = bytearray(record[at : at + width])
        self.labels = [_label_of(text) for text in record[at + width :].decode().split("\0")[:classes]]


def kind_of(value: "Any") -> int:
    """Digits given as text, NA and NaN fit both kinds, as they do in a CSV file."""
    if isinstance(value, str):
        text = value.encode()
        return 0 if text.isdigit() or text.upper() in (b"NA", b"NAN") else WORDS
    return 0 if value is None else NUMBERS


def class_of(label: "Any") -> "Any":
    """Return what a label is tallied under: itself, or `float` for every number to predict."""
    return float if isinstance(label, float) else label


def _line(record: bytes) -> bytes:
    return b"\n" + b2a_base64(record + struct.pack("<I", crc32(record)))[:-1]


def _read(path: str, start: int, end: int) -> "Iterator[tuple[int, bytes]]":
    """Yield (offset, record) for each sound line between two offsets."""
    with open(path, "rb") as file:
        file.seek(start)
        left, rest = end - start, b""
        while left:
            block = file.read(min(left, 512 + len(rest)))
            left = left - len(block) if block else 0
            lines = (rest + block).split(b"\n")
            if left:
                rest = lines.pop()
            for text in lines:
                record = _checked(text)
                if record:
                    yield start - 1, record
                start += len(text) + 1


def _checked(text: bytes) -> "bytes | None":
    try:
        data = a2b_base64(text)
    except ValueError:
        return None
    return data[:-4] if crc32(data) == _SOUND else None


def _header(features: "list[str]") -> bytes:
    return _SIGNATURE + _VERSION + _line(b"F" + "\0".join(features).encode())


def _features_in(path: str) -> "list[str]":
    with open(path, "rb") as file:
        first = file.readline(32)
        if not first.startswith(_SIGNATURE):
            raise ValueError(path + " is not an id3 sample log")
        if first[len(_SIGNATURE) :].strip() != _VERSION:
            raise ValueError(path + " has a newer format: it needs a newer id3")
        record = _checked(file.readline())
    if not record or record[0] != _FEATURES:
        raise ValueError(path + " is damaged: its list of features cannot be read")
    return record[1:].decode().split("\0")


def _label_text(label: "Any") -> str:
    """Return a label behind a letter for its type, as a model holds it."""
    if isinstance(label, str):
        return "s" + label
    if class_of(label) is float:
        return "f" if label is float else "f%08x" % struct.unpack("<I", struct.pack("<f", label))[0]
    return ("b" if isinstance(label, bool) else "i") + str(int(label))


def _label_of(text: str) -> "Any":
    if text[0] == "f":
        return struct.unpack("<f", struct.pack("<I", int(text[1:], 16)))[0] if text[1:] else float
    return text[1:] if text[0] == "s" else int(text[1:]) if text[0] == "i" else text[1] == "1"


def _pack_sample(row: "list[Any]", label: "Any") -> bytes:
    """`row` holds what `values.clean` returns."""
    layout, numbers, words = [], [], [_label_text(label)]
    for value in row:
        if value is None:
            code, value = "h", 0
        elif isinstance(value, str):
            words.append(value)
            code, value = "h", len(words) - 1
        elif isinstance(value, float):
            code = "f"
        else:
            code = "H" if 0 <= value < 65536 else "i" if value >> 31 in (0, -1) else "q"
        layout.append(code)
        numbers.append(value)
    codes = "".join(layout).encode()
    return b"S" + codes + struct.pack(b"<" + codes, *numbers) + "\0".join(words).encode()


def _unpack_sample(record: bytes, width: int, labels: "dict[bytes, Any]") -> "tuple[list[Any], Any]":
    """`labels` remembers those already decoded: making a string is slow on a board."""
    layout = b"<" + record[1 : width + 1]
    row = list(struct.unpack_from(layout, record, width + 1))
    text = record[width + 1 + struct.calcsize(layout) :]
    if b"h" in layout:
        words = text.split(b"\0")
        text = words[0]
        for index in range(width):
            if layout[index + 1] == _WORD:
                row[index] = words[row[index]].decode() if row[index] else None
    if text in labels:
        return row, labels[text]
    label = _label_of(text.decode())
    if not isinstance(label, float):  # there is no end to those
        labels[text] = label
    return row, label
