"""The lines of a sample log. docs/teaching.md has the format.

A record is a line of base 64 with a checksum. Its newline comes first, so one that a power cut has
torn spoils no other, and reading can start anywhere.
"""

import struct
from binascii import a2b_base64, b2a_base64, crc32

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

# A record's first byte.
FEATURES = const(70)  # F
SAMPLE = const(83)  # S
TALLY = const(84)  # T

_SIGNATURE = b"id3 samples "
_VERSION = b"1"
_SOUND = const(0x2144DF1C)  # the CRC-32 of any bytes that end with their own
_WORD = const(104)  # h: in a sample's layout, the place of a word in its text, or 0 for missing


def line(record: bytes) -> bytes:
    return b"\n" + b2a_base64(record + struct.pack("<I", crc32(record)))[:-1]


def read(path: str, start: int, end: int) -> "Iterator[tuple[int, bytes]]":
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


def header(features: "list[str]") -> bytes:
    return _SIGNATURE + _VERSION + line(b"F" + "\0".join(features).encode())


def features_in(path: str) -> "list[str]":
    with open(path, "rb") as file:
        first = file.readline(32)
        if not first.startswith(_SIGNATURE):
            raise ValueError(path + " is not an id3 sample log")
        if first[len(_SIGNATURE) :].strip() != _VERSION:
            raise ValueError(path + " has a newer format: it needs a newer id3")
        record = _checked(file.readline())
    if not record or record[0] != FEATURES:
        raise ValueError(path + " is damaged: its list of features cannot be read")
    return record[1:].decode().split("\0")


def label_text(label: "Any") -> str:
    """Return a label behind a letter for its type, as a model holds it."""
    if isinstance(label, str):
        return "s" + label
    return ("b" if isinstance(label, bool) else "i") + str(int(label))


def label_of(text: str) -> "Any":
    return text[1:] if text[0] == "s" else int(text[1:]) if text[0] == "i" else text[1] == "1"


def pack_sample(row: "list[Any]", label: "Any") -> bytes:
    """`row` holds what `_values.clean` returns."""
    layout, numbers, words = [], [], [label_text(label)]
    for value in row:
        if value is None:
            code, value = "h", 0
        elif isinstance(value, str):
            words.append(value)
            code, value = "h", len(words) - 1
        else:
            code = "f" if isinstance(value, float) else "H" if 0 <= value < 65536 else "i"
        layout.append(code)
        numbers.append(value)
    codes = "".join(layout).encode()
    return b"S" + codes + struct.pack(b"<" + codes, *numbers) + "\0".join(words).encode()


def unpack_sample(record: bytes, width: int, labels: "dict[bytes, Any]") -> "tuple[list[Any], Any]":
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
    if text not in labels:
        labels[text] = label_of(text.decode())
    return row, labels[text]
