"""A trained model and the walk that answers a row. docs/format.md describes the arrays."""

import struct
import sys
from array import array

from ._viper import const, micropython, ptr32, uint

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

# Kinds of column.
NUMBER = const(0)
CATEGORY = const(1)
CODED = const(2)  # categories that may also be given by their position, from 0
UNUSED = const(3)

_THRESHOLD = const(1)
_RANGES = const(2)
_EQUALS = const(3)
_MULTIWAY = const(5)
_MISSING_SEEN = const(8)
_UNSEEN = const(255)
_ALL_STEPS = const(1 << 29)

_NONE = None  # viper cannot compare an object with the literal
_pack_into = struct.pack_into
_NOT_A_FLOAT32 = (TypeError, OverflowError, getattr(struct, "error", TypeError))


def _part(module: str) -> "Any":
    return __import__("id3." + module, None, None, ("",))


def load(path: "Any") -> "Tree":
    """Return the model saved at `path`."""
    return _with_loader("load", path)


def from_bytes(data: bytes) -> "Tree":
    """Return the model that `Tree.to_bytes` gave."""
    return _with_loader("from_bytes", data)


def _with_loader(function: str, source: "Any") -> "Tree":
    """Call into `_load`, which a board then forgets: it would add a third to the heap that is kept."""
    forget = sys.implementation.name == "micropython" and "id3._load" not in sys.modules
    loader = _part("_load")
    if forget:
        del sys.modules["id3._load"], sys.modules["id3"]._load
    tree = getattr(loader, function)(source)
    if forget:
        loader.__dict__.clear()  # or one stale word on the C stack would keep all of it
    return tree


def fold(text: str) -> str:
    """Return the form in which words are compared: trimmed, and lower-case unless one letter long."""
    data = text.encode().strip()  # bytes, so that CPython too folds ASCII alone
    return (data.lower() if len(data) > 1 else data).decode()


class Column:
    """One input of a model.

    A NUMBER has `levels` bins and ranges from the key `low` to the key `high`. Any other kind has
    `categories`, whose codes start at 1; code 0 is a missing value.
    """

    levels = low = high = 0
    categories: "Any" = ()

    def __init__(self, name: str, kind: int, categories: "Any" = ()) -> None:
        self.name = name
        self.kind = kind
        if kind:
            self.categories = []
            self._codes: dict[str, int] = {}
            for category in categories:
                self.add(category)

    def add(self, category: str) -> int:
        self.categories.append(category)
        code = self._codes[category] = self._codes[fold(category)] = len(self.categories)
        return code

    def code(self, value: "Any") -> int:
        """Return the code of a raw value: 0 if it is missing, 255 if it was never seen."""
        if not isinstance(value, str):
            return _part("_rows").code_of_other(self, value)
        code = self._codes.get(value)
        if code:
            return code
        value = fold(value)
        return 0 if value in "?" else self._codes.get(value, _UNSEEN)


class Tree:
    """A decision tree, or a forest of them if it has several `roots`."""

    notes: "Any" = ()  # what training did that the user should know of; not saved

    def __init__(
        self,
        columns: "list[Column]",
        label_name: str,
        labels: "list[Any]",
        algorithm: str,
        nodes: array,
        counts: array,
        extras: array,
        roots: "Any" = (0,),
        soft: bool = False,
    ) -> None:
        self.columns = columns
        self.label_name = label_name
        self.labels = labels
        self.algorithm = algorithm
        self.nodes = nodes
        self.counts = counts
        self.extras = extras
        self.roots = roots
        self.soft = soft

    @property
    def node_count(self) -> int:
        return len(self.nodes) >> 2

    def predict(self, row: "Any") -> "Any":
        """Return the label for raw values in column order, or for a dict of them by name."""
        if not isinstance(row, (list, tuple, array)) or len(row) != len(self.columns):
            row = _part("_rows").tidy(self, row)
        try:
            return self.labels[self.decide(row, array("I", b"\0\0\0\0"), -1)]
        except _NOT_A_FLOAT32:
            return self.predict(_part("_rows").tidy(self, row))

    def decide(self, row: "Any", cells: array, first: int) -> int:
        """Return the index of the winning label. The arguments are those of `walk`."""
        if len(self.roots) == 1:
            return self.nodes[self.walk(0, _ALL_STEPS, row, cells, first) << 2] >> 8 & 255
        votes = _part("_votes").votes(self, row, cells, first)
        return votes.index(max(votes))

    @micropython.viper
    def walk(self, node: int, steps: int, row: object, buffer: object, first: int) -> int:
        """Go down at most `steps` levels from `node`, and return the node reached.

        With `first` negative, `row` holds raw values and `buffer` is one word of scratch. Otherwise
        the row's keys and codes start at `buffer[first]`.
        """
        nodes = ptr32(self.nodes)
        cells = ptr32(buffer)
        sign = uint(1) << 31
        while steps:
            steps -= 1
            head = nodes[node << 2]
            kind = head & 7
            if not kind:
                break
            column = head >> 16
            operand = uint(nodes[(node << 2) + 2])
            value = uint(0)
            if first >= 0:
                value = uint(cells[first + column])
            else:
                raw = row[column]  # type: ignore[index]
                if kind > _RANGES:
                    value = uint(self.columns[column].code(raw))
                elif raw is not _NONE:
                    _pack_into("<f", buffer, 0, raw)  # type: ignore[arg-type]
                    bits = uint(cells[0])
                    size = bits & (sign - 1)
                    if size <= uint(255) << 23:  # above is NaN
                        value = sign + size if bits == size else sign - size
            branch = head >> 4 & 1  # where a missing value goes
            if kind == _THRESHOLD:
                if value:
                    branch = int(value > operand)
            elif kind == _EQUALS:
                if value:
                    branch = int(value != operand)
            else:
                extras = ptr32(self.extras)
                at = int(operand)
                if kind == _MULTIWAY or kind == _RANGES:  # noqa: SIM109  (a tuple is an object)
                    branch = at if kind == _MULTIWAY else extras[at]
                    if not value:
                        if not head & _MISSING_SEEN:
                            break
                    elif kind == _RANGES:
                        while branch > 1 and value <= uint(extras[at + branch - 1]):
                            branch -= 1
                        branch -= 1
                    elif value > operand:
                        break
                    else:
                        branch = int(value) - 1
                elif value:
                    branch = 1 - (extras[at + (int(value) >> 5)] >> (int(value) & 31) & 1)
            node = nodes[(node << 2) + 1] + branch
        return node

    def __getattr__(self, name: str) -> "Any":
        # The other methods are functions in modules of their own, loaded when first asked for.
        for line in _METHODS.split("\n"):
            names = line.split()
            if name in names[1:]:
                setattr(Tree, name, getattr(_part(names[0]), name))
                return getattr(self, name)
        raise AttributeError("'Tree' object has no attribute '" + name + "'")

    def __str__(self) -> str:
        return self.text()


_METHODS = """
_save save to_bytes
_explain predict_proba explain
_text text lines rules
_prune prune
_predictor predictor
_routes code
"""
