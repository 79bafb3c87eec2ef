"""A Learner's samples on flash. Each change is one append or one atomic replacement."""

from .. import files as _files
from ..files import PENDING
from ..viper import const
from . import records as _records
from .records import SAMPLE, TALLY, line
from .tally import Tally

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable, Generator, Iterator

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
        self.refresh()

    def refresh(self) -> None:
        """Catch up with a write that failed or was interrupted, or that another object made."""
        size = _files.size_of(self.path)
        if size == _ABSENT and self._finish_replacing():
            size = _files.size_of(self.path)
        if size == self.size:
            return
        if size != _ABSENT:
            found = _records.features_in(self.path)
            if self.features not in (None, found):
                raise ValueError(
                    "%s was taught with the features %s, not %s; use those, or another name"
                    % (self.path, ", ".join(found), ", ".join(self.features))
                )
            self.features = found
        self.size = _UNKNOWN
        self.tally = Tally(len(self.features or ()))
        self.tally_due = 0
        if size != _ABSENT:
            start, record = self._last(size, lambda _, record: record[0] == TALLY)
            if record:
                self.tally.unpack(record)
                self._plan_tally(start, record)
            for offset, record in _records.read(self.path, start, size):
                if record[0] == SAMPLE:
                    self.tally.add(offset, *self._sample(record))
        self.size = size

    def append(self, row: "list[Any]", label: "Any", cap: int) -> None:
        if self.size == _ABSENT or sum(self.tally.dropped) > 8 + (sum(self.tally.counts) >> 2):
            self.rewrite()
        tally, size, self.size = self.tally, self.size, _UNKNOWN
        data = b""
        if cap != tally.cap or size >= self.tally_due:
            tally.cap = cap
            data = self._tally_line(size)
        tally.add(size + len(data), row, label)
        self._extend(size, data + line(_records.pack_sample(row, label)))

    def undo(self) -> "tuple[list[Any], Any] | None":
        tally = self.tally
        if not sum(tally.counts):
            return None
        offset, record = self._last(
            self.size,
            lambda at, record: (
                record[0] == SAMPLE and at not in tally.undone and tally.count(self._sample(record)[1])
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
            _files.replace(self.path, lines)
        except OSError as error:
            raise _files.explained(error, "write " + self.path)
        finally:
            lines.close()
            self.size = _UNKNOWN
        self.refresh()

    def _lines(self, unwanted: "Any") -> "Generator[bytes, None, None]":
        tally = Tally(len(self.features))
        data = _records.header(self.features)
        size = len(data)
        yield data
        for offset, record, (row, label) in self.kept():
            if not (unwanted and unwanted(offset, label)):
                tally.add(size, row, label)
                data = line(record)
                size += len(data)
                yield data
        tally.cap = self.tally.cap
        yield line(tally.pack())

    def kept(self) -> "Iterator[tuple[int, bytes, tuple[list[Any], Any]]]":
        """Yield (offset, record, (row, label)) for each sample that still counts, oldest first."""
        if self.size == _ABSENT:
            return
        undone, width = self.tally.undone, len(self.features)
        labels: dict[bytes, Any] = {}
        to_drop = dict(zip(self.tally.labels, self.tally.dropped))
        for offset, record in _records.read(self.path, 0, self.size):
            if record[0] == SAMPLE and offset not in undone:
                sample = _records.unpack_sample(record, width, labels)
                if to_drop.get(sample[1]):
                    to_drop[sample[1]] -= 1
                else:
                    yield offset, record, sample

    def _sample(self, record: bytes) -> "tuple[list[Any], Any]":
        return _records.unpack_sample(record, len(self.features), {})

    def _last(self, size: int, wanted: "Callable[[int, bytes], object]") -> "tuple[int, bytes]":
        """Return the offset and content of the last `wanted` record, or (0, b""). Reads from the end."""
        found, start, reach = (0, b""), size, 256
        while start and not found[1]:
            start = max(0, size - reach)
            reach *= 3
            for offset, record in _records.read(self.path, start, size):
                if wanted(offset, record):
                    found = offset, record
        return found

    def _tally_line(self, offset: int) -> bytes:
        record = self.tally.pack()
        self._plan_tally(offset, record)
        return line(record)

    def _plan_tally(self, offset: int, record: bytes) -> None:
        self.tally_due = offset + max(_BETWEEN_TALLIES, 8 * len(record))

    def _extend(self, size: int, data: bytes) -> None:
        try:
            _files.write(self.path, "ab", (data,))
        except OSError as error:
            raise _files.explained(error, "add to " + self.path)
        self.size = size + len(data)

    def _finish_replacing(self) -> bool:
        """After a power cut on FAT the pending file may be the only copy. Tell whether it was."""
        if _files.size_of(self.path + PENDING) <= 0:
            return False
        try:
            _records.features_in(self.path + PENDING)
        except ValueError:  # cut short while the log was first made
            return False
        _files.rename(self.path + PENDING, self.path)
        return True
