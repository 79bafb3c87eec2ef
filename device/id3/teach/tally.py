"""What a sample log amounts to. It is written into the log now and then, so opening reads only the end."""

import struct

from ..viper import const
from .records import label_of, label_text

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

# What a feature has held; 0 until a value shows.
NUMBERS = const(1)
WORDS = const(2)

_HEAD = "<IIHH"
_HEAD_END = const(13)


def kind_of(value: "Any") -> int:
    """Digits given as text, NA and NaN fit both kinds, as they do in a CSV file."""
    if isinstance(value, str):
        text = value.encode()
        return 0 if text.isdigit() or text.upper() in (b"NA", b"NAN") else WORDS
    return 0 if value is None else NUMBERS


class Tally:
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
        kinds, counts = self.kinds, self.counts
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
        index = self.labels.index(label)
        self.counts[index] -= 1
        if not self.counts[index] and not self.dropped[index]:
            del self.labels[index], self.counts[index], self.dropped[index]

    def count(self, label: "Any") -> int:
        return self.counts[self.labels.index(label)] if label in self.labels else 0

    def pack(self) -> bytes:
        numbers = self.counts + self.dropped + self.undone
        head = struct.pack(_HEAD, self.cap, self.settled, len(self.labels), len(self.undone))
        labels = "\0".join([label_text(label) for label in self.labels]).encode()
        return b"T" + head + struct.pack("<%dI" % len(numbers), *numbers) + bytes(self.kinds) + labels

    def unpack(self, record: bytes) -> None:
        self.cap, self.settled, classes, undone = struct.unpack_from(_HEAD, record, 1)
        numbers = list(struct.unpack_from("<%dI" % (2 * classes + undone), record, _HEAD_END))
        self.counts, self.dropped = numbers[:classes], numbers[classes : 2 * classes]
        self.undone = numbers[2 * classes :]
        at, width = _HEAD_END + 4 * len(numbers), len(self.kinds)
        self.kinds = bytearray(record[at : at + width])
        self.labels = [label_of(text) for text in record[at + width :].decode().split("\0")[:classes]]
