"""Turns a stream of bytes into pieces of text that hold whole lines."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path

from id3host.files.source import MAX_COLUMNS, FileError

GARBLED = "\ufffd"  # stands for bytes that are not text in the file's encoding

# Offered every encoding it knows, the detector takes a table's few accented letters for rare ones.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WINDOWS = ("cp1252", "cp1251", "cp932", "gb18030")
_PIECE = 1 << 18
_LONGEST_LINE = 1 << 20
_MOST_NULS = 1 << 28
_SIGNATURES = {
    b"\x93NUMPY": "a NumPy array",
    b"PK\x03\x04": "a ZIP archive, or a workbook without its usual ending such as .xlsx",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1\x15": "a Parquet file",
    b"\x89HDF": "an HDF5 file",
    b"MATLAB 5.0": "a MATLAB file",
    b"SQLite format 3": "an SQLite database",
    b"%PDF-": "a PDF document",
    b"\x89id3": "a model",
}


class Text:
    """Iterates over pieces that end with a line end, all but the last perhaps.

    A `live` stream is passed on as it comes; any other is read in pieces of a fixed size.
    """

    def __init__(
        self, stream: io.BufferedIOBase, path: Path, encoding: str | None, live: bool = False
    ) -> None:
        self.path, self.live = path, live
        self.notes: list[str] = []
        self._stream, self._encoding = stream, encoding
        self._read = stream.read1 if live else stream.read
        self._pieces = self._whole_lines()

    def __iter__(self) -> Iterator[str]:
        return self._pieces

    def _whole_lines(self) -> Iterator[str]:
        line, rest, nuls = 1, "", 0
        for text in self._decoded():
            if "\0" in text:  # what a file system leaves after a power cut
                if not nuls:
                    at = line + text.count("\n", 0, text.index("\0"))
                    self.notes.append(f"NUL bytes are skipped, from line {at}")
                nuls += text.count("\0")
                text = text.replace("\0", "")
            text = rest + text.replace("\ufeff", "")
            end = text.rfind("\n") + 1
            rest = text[end:]
            line += text.count("\n")
            if len(rest) >= _LONGEST_LINE or nuls > _MOST_NULS:
                cause = f"the line is too long for a table of at most {MAX_COLUMNS:,} columns"
                raise FileError(self.path, cause, line)
            if end:
                yield text[:end]
        if rest:
            yield rest

    def _decoded(self) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        decoder = self._decoder(self._encoding) if self._encoding else None
        first = True
        while data := self._read(_PIECE):
            if first:
                self._check_signature(data)
            if not decoder and not (data.isascii() and not (first and b"\0" in data[:4])):
                if not data.endswith((b"\n", b"\n\0")):
                    data += self._stream.readline(_PIECE)  # the piece may end inside a letter
                decoder = self._decoder(self._guess(data))
            text = decoder.decode(data) if decoder else data.decode("ascii")
            if first and 4 * len(re.findall("[\x01-\x08\x0e-\x1a\ufffd]", text[:4096])) > len(text[:4096]):
                raise FileError(self.path, "this is not a text file; save it as CSV, or name its --encoding")
            first = False
            yield newlines.decode(text)
        yield newlines.decode(decoder.decode(b"", True) if decoder else "", True)

    def _check_signature(self, data: bytes) -> None:
        for signature, kind in _SIGNATURES.items():
            if data.startswith(signature):
                raise FileError(self.path, f"this is {kind}, not a table of text; save the table as CSV")

    def _guess(self, data: bytes) -> str:
        import chardet  # slow to import, and ASCII needs no guess

        guess = chardet.detect(re.sub(b"\0\0\0\0+", b"", data), include_encodings=_UNICODE + _WINDOWS)
        encoding = guess["encoding"] or "utf-8"  # it may be text with a burst of noise from a serial line
        if not encoding.lower().startswith(("ascii", "utf")):
            self.notes.append(f"the text is read as {encoding}; --encoding names another")
        return encoding

    def _decoder(self, encoding: str) -> codecs.IncrementalDecoder:
        try:
            b"  ".decode(encoding, "replace")  # unlike `codecs`, this refuses such names as hex
        except LookupError:
            raise FileError(self.path, f"there is no encoding {encoding}; name another --encoding") from None
        return codecs.getincrementaldecoder(encoding)("replace")
